"""Lists, reads and writes files."""

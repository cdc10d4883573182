"""From a file's text to blocks and segments, and from a segment's edit back to text."""

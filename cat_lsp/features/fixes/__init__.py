"""The edits that bring a link in step, one at a time or for a whole document."""

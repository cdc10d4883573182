"""The searches for the smallest edit of a translation."""

"""Links the segments of two documents by likeness, where their history is not known."""

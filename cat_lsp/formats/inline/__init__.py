"""The markup inside a segment."""

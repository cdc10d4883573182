"""The hover's text."""

"""What a change of a sentence amounts to, and whether a translation answers it."""

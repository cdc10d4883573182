"""The grey text after the cursor: the next words, or a whole sentence."""

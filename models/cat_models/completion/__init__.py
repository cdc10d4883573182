"""The searches for a word that is being typed."""

"""Fresh translations, in the project's style."""

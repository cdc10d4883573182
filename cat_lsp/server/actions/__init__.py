"""The code action menu, and what each action does."""

"""Hides markup from a model, and puts it back into the answer."""

"""Measures speed and accuracy. It is run from a clone, and is not in the wheel."""

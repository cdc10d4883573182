"""Translations that exist already, in the memory or on the page."""

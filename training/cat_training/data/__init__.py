"""Reads training text, and makes synthetic text from it."""

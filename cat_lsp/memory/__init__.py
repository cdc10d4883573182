"""The translation memory and the terms."""

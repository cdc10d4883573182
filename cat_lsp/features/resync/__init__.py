"""The smallest change to a translation whose source has changed."""

"""The error for a request that the user has to correct."""


class UsageError(Exception):
    """A mistake that ends a command, such as a missing path or broken settings. The user sees its message."""

"""The error for a request that the user has to correct."""


class UsageError(Exception):
    """Ends a command with this message, as where a path does not exist or the settings are broken."""

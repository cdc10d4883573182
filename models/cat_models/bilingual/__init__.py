"""The searches for both clean versions of a mixed sentence."""

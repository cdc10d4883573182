"""Which model serves a direction, and how it is fetched, checked and loaded."""

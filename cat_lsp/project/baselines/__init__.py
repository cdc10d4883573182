"""Where baselines are kept: the user's own store, and the team's in `.cat/`."""

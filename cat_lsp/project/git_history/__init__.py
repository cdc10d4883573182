"""What git knows of a pair: its baselines, and where its files went."""

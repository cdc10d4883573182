"""How a feature reaches whatever answers its tasks."""

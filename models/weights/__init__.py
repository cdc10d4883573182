"""What the project trained, each with a model card."""

"""The features: a snapshot goes in, plain data comes out."""

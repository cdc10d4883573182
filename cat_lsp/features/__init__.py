"""What users get from a pair: a snapshot goes in, and plain data comes out."""

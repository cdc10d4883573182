"""What completion, ghost text and the hover offer, as plain data, from the memory and the models in good time."""

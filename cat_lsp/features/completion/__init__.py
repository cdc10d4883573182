"""The words that the popup offers at the cursor."""

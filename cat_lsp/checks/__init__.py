"""What is marked in a document: drift, faults and hints."""

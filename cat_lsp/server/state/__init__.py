"""What the server holds between requests, and what keeps it up to date."""

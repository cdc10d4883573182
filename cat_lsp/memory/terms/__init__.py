"""Terms, and the glossary files that hold them."""

"""Makes models follow the glossary, and proposes new terms."""

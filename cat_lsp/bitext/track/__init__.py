"""Follows the links of a pair through its edits."""

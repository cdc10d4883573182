"""Finds the language tag that ends the name of a file or a folder."""

from collections.abc import Iterator

from cat_lsp.text.languages import language_of


def tag_in(name: str) -> str | None:
    """Finds the tag that a name is, or ends in."""
    return name if language_of(name) else next((tag for _, tag in split_tags(name)), None)


def split_tags(name: str) -> Iterator[tuple[str, str]]:
    """Yields what stands before each language tag that ends the name, and that tag; the longest first."""
    for at in range(1, len(name)):
        if name[at] in "._-" and language_of(tag := name[at + 1 :]):
            yield name[:at], tag

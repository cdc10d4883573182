"""The anchors of a Markdown page."""

import re
from functools import lru_cache

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.document import Document

_NAMED = re.compile(r"""\{[:/* ]*#([^\s{}*]+)|=(?:(?<=\bid=)|(?<=\bname=))["']([^"']+)""")


def anchors(document: Document) -> dict[str, Block | None]:
    """Finds the anchors of a page, each with its heading if it has one."""
    found: dict[str, Block | None] = {}
    for block in document.blocks:
        if block.kind.startswith("heading"):
            named = _NAMED.search(block.trail)
            slug = (named[1] or named[2]).lower() if named else _slug(block.text)
            found[next(s for n in range(len(found) + 1) if (s := f"{slug}-{n}" if n else slug) not in found)] = block
    return {(a or b).lower(): None for a, b in _NAMED.findall(document.text)} | found


@lru_cache(maxsize=5000)
def _slug(heading: str) -> str:
    """As GitHub and most site generators make it."""
    return re.sub(r"\]\([^)]*\)|<[^>]*>|[^\w\s-]", "", heading.lower()).replace(" ", "-")

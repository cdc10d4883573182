"""The tags and shortcodes that open and close a container of blocks, such as `<Tabs>` or `{{% alert %}}`."""

import re
from collections import Counter

from cat_lsp.formats.document import Document
from cat_lsp.formats.inline.pieces import TAG

_EDGE = re.compile(rf"(?=</?[A-Za-z]){TAG}|\{{\{{[<%] ?/?\w[^{{}}]{{0,1000}}\}}\}}")
_CODE_SPAN = re.compile(r"`[^`]*`")
_NAME = re.compile(r"[\w.-]+")


def edges(text: str) -> Counter[str]:
    """Counts, for each name, how many more of its containers the text opens than it closes."""
    counts = Counter[str]()
    for edge in _EDGE.findall(_CODE_SPAN.sub("", text)):
        name = _NAME.search(edge)
        if name and not edge.rstrip("}%> ").endswith("/"):
            counts[name[0]] += -1 if "/" in edge[: name.start()] else 1
    return counts


def left_open(before: Document, after: Document, model: Document) -> set[str]:
    """Gives the containers that an edit left half there, where the `model` and the earlier text have them whole."""
    was, now, wanted = (_edges_of(document) for document in (before, after, model))
    return {name for name, count in now.items() if count and not was[name] and not wanted[name]}


def _edges_of(document: Document) -> Counter[str]:
    counts = Counter[str]()
    for block in document.blocks:
        if block.kind != "code" and ("<" in block.raw or "{{" in block.raw):
            counts.update(edges(block.text))
    return counts

"""The hover: a sentence's counterpart, what changed in it, and the model's translation."""

import re

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.text.words import summary

_SPECIAL = re.compile(
    r"(?P<code>(?<!`)`[^`\n]+`(?!`))|[\\`*_\[\]<>&|~$@]|:(?=//|\w)|(?<=www)\.|^[#+=-]|(?<=\d)[.)](?= )"
)


def preview(pair: Pair, link: Link, side: Side, other_name: str, machine: str | None, *, markdown: bool) -> str:
    """For the sentence on `side`. `machine` is the model's translation of the source."""
    quote, bold = (_escaped, "**") if markdown else (str, "")
    counterpart, before = link.texts[side.other], link.baseline.texts[side.other]
    title = f"{bold}{pair.documents[side.other].language}{bold} · {quote(other_name)}"
    parts = [title, quote(counterpart) if counterpart else "No counterpart."]
    if before and link.changed(side.other):
        parts.append(f"{bold}Changed:{bold} {quote(summary(before, counterpart))}")
    if machine:
        parts.append(f"{bold}Model ({pair.documents[Side.TARGET].language}):{bold} {quote(machine)}")
    return "\n\n".join(parts)


def _escaped(text: str) -> str:
    """A document's text stays text: no link, image, tag, icon or list, and no bare address that turns into a link."""
    return _SPECIAL.sub(lambda match: match[0] if match["code"] else "\\" + match[0], text)

"""The hover: a sentence's counterpart, what changed in it, and the model's translation."""

import re

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.text.words import changes


def preview(pair: Pair, link: Link, side: Side, other_name: str, machine: str | None, *, markdown: bool) -> str:
    """For the sentence on `side`. `machine` is the model's translation of the source."""
    quote, bold = (_escaped, "**") if markdown else (str, "")
    counterpart, before = link.texts[side.other], link.baseline.texts[side.other]
    title = f"{bold}{pair.documents[side.other].language}{bold} · {quote(other_name)}"
    parts = [title, quote(counterpart) if counterpart else "No counterpart."]
    if before and link.changed(side.other):
        shown = _diff(before, counterpart) if markdown else before
        parts.append(f"{bold}{'Changed' if markdown else 'Before'}:{bold} {shown}")
    if machine:
        parts.append(f"{bold}Model ({pair.documents[Side.TARGET].language}):{bold} {quote(machine)}")
    return "\n\n".join(parts)


def _diff(old: str, new: str) -> str:
    parts, at = [], 0
    for hunk in changes(old, new):
        gone, come = old[hunk.start : hunk.end].strip(), new[hunk.new_start : hunk.new_end].strip()
        parts += [
            _escaped(old[at : hunk.start].strip()),
            gone and f"~~{_escaped(gone)}~~",
            come and f"**{_escaped(come)}**",
        ]
        at = hunk.end
    return " ".join(filter(None, [*parts, _escaped(old[at:].strip())]))


def _escaped(text: str) -> str:
    """A document's text stays text: no link, image, tag, icon or list, and no bare address that turns into a link."""
    return re.sub(r"[\\`*_\[\]<>&|~$@]|:(?=//|\w)|(?<=www)\.|^[#+=-]|(?<=\d)[.)](?= )", r"\\\g<0>", text)

"""The hover's text. A document's words stay text in it: never a link, an image or a command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cat_lsp.features.bilingual.foreign_spans import Span
from cat_lsp.text.positions import Replacement, replaced

_SPECIAL = re.compile(
    r"(?P<code>(?<![`\\])`[^`\n]+`(?!`))|[\\`*_\[\]<>&|~$@]|:(?=//|\w)|(?<=www)\.|^[#+=-]|(?<=\d)[.)](?= )"
)
_LONGEST = 1500  # characters in a row


@dataclass(frozen=True)
class Row:
    """One labelled text of a hover."""

    label: str
    text: str
    marked: Sequence[Span] = ()
    file: str | None = None  # with it, the text stands below the label


def preview(rows: Sequence[Row], *, markdown: bool) -> str:
    """Renders the rows as Markdown or as plain text."""
    quote, bold = (_escaped, "**") if markdown else (lambda text, marked=(): text, "")
    shown = []
    for row in rows:
        text = quote(row.text[:_LONGEST], row.marked)
        if len(row.text) > _LONGEST:
            text += "…"
        head = f"{bold}{row.label}{bold} · {quote(row.file)}\n\n" if row.file else f"{bold}{row.label}:{bold} "
        shown.append(head + text)
    return "\n\n".join(shown)


def _escaped(text: str, marked: Sequence[Span] = ()) -> str:
    """No link, image, tag, icon or list, and no bare address that turns into a link. The marked words are bold."""
    found = list(_SPECIAL.finditer(text))
    edits = [Replacement(m.start(), m.end(), "\\" + m[0]) for m in found if not m["code"]]
    for start, end in marked:
        # Bold must start and end at a letter, and outside code.
        words = [m for m in re.finditer(r"[^\W_]+", text) if start <= m.start() and m.end() <= end] or list(
            re.compile(r"[^\W_]+").finditer(text, start, end)
        )
        words = [m for m in words if not any(c["code"] and c.start() <= m.start() < c.end() for c in found)]
        edits += [Replacement(at, at, "**") for at in (words[0].start(), words[-1].end())] if words else []
    return replaced(text, edits)

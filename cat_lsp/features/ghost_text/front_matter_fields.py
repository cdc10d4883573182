"""Front matter while it is being written, when its fence may be unclosed and its last line half typed."""

import re
from dataclasses import dataclass

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import Block
from cat_lsp.formats.prose import front_matter
from cat_lsp.text.positions import LINE_END

_LONGEST = 50_000  # characters of front matter
_FIELD_LINE = re.compile(r"""[ \t].*|[-#\[].*|["']?[\w.-]+["']?[ \t]*[:=].*|""")
_KEY = re.compile(r"""[ \t-]*(?P<key>\w+)[ \t]*[:=][ \t]*(?P<quote>["']?)""")


@dataclass(frozen=True)
class Draft:
    """The front matter that the cursor is in."""

    lines: list[str]  # between its fences
    row: int  # of the cursor, among those
    column: int
    is_closed: bool

    @property
    def line(self) -> str:
        return self.lines[self.row]


@dataclass(frozen=True)
class Value:
    """The value on the cursor's line."""

    links: list[Link]  # of the sentences that it is to translate
    lead: str  # its key, up to and including an opening quote
    before: str
    after: str  # without a closing quote


def fence(pair: Pair, side: Side) -> str:
    """Gives the fence of the other side's front matter, if it has any."""
    original = pair.documents[side.other]
    return original.blocks[0].raw.strip() if original.body else ""


def draft_at(pair: Pair, side: Side, cursor: int) -> Draft | None:
    """Finds the front matter around the cursor, if any.

    With no closing fence, it reaches as far as the lines look like fields.
    """
    document, mark = pair.documents[side], fence(pair, side)
    if not mark or cursor > (document.body or _LONGEST) or not document.text.startswith((mark, f"\ufeff{mark}")):
        return None
    first, *lines = LINE_END.split(document.text[: document.body or _LONGEST])
    row = document.lines.number(cursor) - 1
    end = next((i for i, line in enumerate(lines) if line.rstrip() in (mark, "...")), None)
    if first.strip("\ufeff \t") != mark or row < 0 or (end is not None and row >= end):
        return None
    if not document.body and not all(map(_FIELD_LINE.fullmatch, lines[:row])):
        return None
    return Draft(lines[:end], row, cursor - document.lines.starts[row + 1], end is not None)


def value_at(pair: Pair, side: Side, draft: Draft) -> Value | None:
    """Finds the value at the cursor, if it is behind a key whose value the other side has for readers."""
    key = _KEY.match(draft.line, 0, draft.column)
    if not key:
        return None
    earlier = sum(
        match[0].startswith(key[0].rstrip("\"' ")) for match in map(_KEY.match, draft.lines[: draft.row]) if match
    )
    alike = [
        x for x in _fields(pair, side) if x.kind == f"field:{key['key']}" and _is_nested(x.raw) == _is_nested(key[0])
    ]
    before, after = draft.line[key.end() : draft.column], draft.line[draft.column :].rstrip()
    if earlier >= len(alike) or (key["quote"] and before.endswith(key["quote"]) and not after):
        return None
    return Value(links_of(pair, side, alike[earlier]), key[0], before, after.removesuffix(key["quote"]))


def lacking(pair: Pair, side: Side, lines: list[str]) -> list[Block]:
    """Lists the other side's top-level fields for readers whose keys are not among these lines."""
    present = {f"field:{key['key']}" for line in lines if not _is_nested(line) and (key := _KEY.match(line))}
    return [x for x in _fields(pair, side) if x.kind not in present and not _is_nested(x.raw)]


def copied(pair: Pair, side: Side, lines: list[str]) -> list[str]:
    """Lists the lines of the other side's fields that are not translated, and are not among these."""
    original, mark = pair.documents[side.other], fence(pair, side)
    theirs = LINE_END.sub("\n", original.text[: original.body].removeprefix("\ufeff"))
    missing = front_matter.untranslated(theirs, "\n".join([mark, *lines, mark]), pair.documents[side].language)
    return "".join(text for _, text in missing).splitlines()


def links_of(pair: Pair, side: Side, field: Block) -> list[Link]:
    """Lists the links of a field of the other side."""
    return list(dict.fromkeys(link for _, link in pair.in_block(side.other, field)))


def line_for(field: Block, value: str) -> str:
    """Writes the field with another value, which is escaped for its quotes, and gets quotes where it needs them."""
    if front_matter.needs_quotes(value, field.lead):
        return field.lead + _quoted(value) + field.trail
    return field.lead + value + field.trail


def after_lead(lead: str, field: Block, value: str) -> str:
    """Takes a value that is escaped for `field`, and escapes it for the user's own `lead` instead."""
    if field.lead.endswith('"'):
        value = value.replace('\\"', '"')
    elif field.lead.endswith("'"):
        value = value.replace("''", "'")
    if lead[-1] in "\"'":
        return front_matter.escaped(value, lead)
    has_quotes = field.lead[-1] in "\"'" or front_matter.needs_quotes(value, lead)
    return ("" if lead[-1].isspace() else " ") + (_quoted(value) if has_quotes else value)


def _quoted(value: str) -> str:
    return '"' + front_matter.escaped(value, '"') + '"'


def _fields(pair: Pair, side: Side) -> list[Block]:
    found = []
    for block in pair.documents[side.other].blocks[1:]:
        if block.kind == "frame":
            break
        if block.segments:
            found.append(block)
    return found


def _is_nested(line: str) -> bool:
    return line.startswith((" ", "\t", "-"))

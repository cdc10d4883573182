"""Tells a new way of writing the same markup, as a formatter chooses it, from a change."""

import html
import re
from collections.abc import Mapping

from cat_lsp.formats.inline.protected import Role, protected_spans
from cat_lsp.text.words import canonical

DEFINITION = re.compile(r"\[([^\]^][^\]]*)\]: ?<?([^\s>]+)>?(?: [\"'(].*[\"')])?")
_REFERENCE = re.compile(r"(?<!\\)\[([^\[\]]+)\](?:\[([^\[\]]*)\]|(?![(\[]))")
_EMPHASIS_TAGS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_FENCE = re.compile(r"\A(?:`{3,}|~{3,}) ?| ?(?:`{3,}|~{3,})\Z")
_RULE = re.compile(r"(?:[-*_] ?){3,}")


def is_restyled(old: str, new: str, kind: str) -> bool:
    """Says whether two texts of a block of this kind render alike."""
    if kind == "code":
        return _FENCE.sub("", old) == _FENCE.sub("", new)
    if kind == "markup" and _RULE.fullmatch(old) and _RULE.fullmatch(new):
        return True
    if kind == "markup" and (a := DEFINITION.fullmatch(old)) and (b := DEFINITION.fullmatch(new)):
        return (a[1].lower(), a[2]) == (b[1].lower(), b[2])
    return in_one_style(old) == in_one_style(new)


def in_one_style(text: str) -> str:
    """Rewrites a text with one spelling for emphasis, escapes, entities, addresses and tags."""
    parts, at = [], 0
    for span in protected_spans(text):
        parts += [text[at : span.start], _respelt(text[span.start : span.end], span.role)]
        at = span.end
    return canonical("".join([*parts, text[at:]]))


def in_style_of(text: str, model: str) -> str:
    """Rewrites a text's markup as `model` spells the same markup."""
    spellings = {}
    for span in protected_spans(model):
        markup = model[span.start : span.end]
        spellings[_respelt(markup, span.role), span.role] = markup
    parts, at = [], 0
    for span in protected_spans(text):
        markup = text[span.start : span.end]
        respelt = markup if markup in model else spellings.get((_respelt(markup, span.role), span.role), markup)
        parts += [text[at : span.start], respelt]
        at = span.end
    return "".join([*parts, text[at:]])


def with_addresses(text: str, definitions: Mapping[str, str]) -> tuple[str, set[str]]:
    """Gives the text with its reference links written inline, and the labels that they had.

    Labels are in lower case.
    """
    labels = set()

    def inline(link: re.Match[str]) -> str:
        label = (link[2] or link[1]).lower()
        if label not in definitions:
            return link[0]
        labels.add(label)
        return f"[{link[1]}]({definitions[label]})"

    return _REFERENCE.sub(inline, text), labels


def _respelt(markup: str, role: Role) -> str:
    if not markup.strip("*_"):
        return "*" * len(markup)
    if len(markup) == 2 and markup[0] == "\\":
        return markup[1]
    if markup[0] == "&":
        return html.unescape(markup)
    if markup == "][]":
        return "]"
    if markup.startswith("]("):
        return re.sub(r"\A\]\( ?<(.*)>", r"](\1", markup).replace("'", '"')
    if markup[0] != "<":
        return markup
    name = markup.strip("</>")
    if name in _EMPHASIS_TAGS and role is not Role.ATOM:
        return _EMPHASIS_TAGS[name]
    if re.fullmatch(r"<\w+:\S+>", markup):
        return markup[1:-1]
    return re.sub(r" ?/?>\Z", ">", markup).replace("'", '"')

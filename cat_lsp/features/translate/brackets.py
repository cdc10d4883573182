"""Repairs the brackets and quotes of a model's translation, and the spaces that it leaves beside them."""

import re

from cat_lsp.text.positions import Replacement, replaced

_OPENING, _CLOSING = re.compile("[(（]"), re.compile("[)）]")
_FINAL_STOP = re.compile(r"[ \xa0\u202f]?[.!?:;,。！？：；]*\Z")
_QUOTE = re.compile('["“”„]')
# A space in front of a stop, a comma or a closing bracket, or behind an opening bracket. Not that of `.NET` or `...`.
_STRAY_SPACE = re.compile(r"(?<=[^\s.]) +(?=[.,](?![\w./])|\))|(?<=\() +")


def keeps_brackets(text: str, source: str) -> bool:
    """Whether it has as many round brackets as the source, and leaves no quotation open that the source closes."""
    has_brackets = all(len(sign.findall(text)) >= len(sign.findall(source)) for sign in (_OPENING, _CLOSING))
    return has_brackets and (_has_paired_quotes(text) or not _has_paired_quotes(source))


def with_closed_brackets(text: str, source: str) -> str:
    """Closes at its end a bracket that the text leaves open and the source does not."""
    if _left_open(text) <= max(_left_open(source), 0):
        return text
    closing = "）" if "（" in text else ")"
    stop = _FINAL_STOP.search(text)
    assert stop
    at = len(text) if _CLOSING.match(source[-1]) else stop.start()
    return text[:at] + closing + text[at:]


def without_stray_spaces(text: str, source: str) -> str:
    """Removes spaces in front of stops and commas, and just inside brackets and quotes.

    A source that has such spaces itself is taken to mean them.
    """
    if not _STRAY_SPACE.search(source):
        text = _STRAY_SPACE.sub("", text)
    return text if _spaces_in_quotes(source) else replaced(text, _spaces_in_quotes(text))


def _left_open(text: str) -> int:
    return len(_OPENING.findall(text)) - len(_CLOSING.findall(text))


def _has_paired_quotes(text: str) -> bool:
    return len(_QUOTE.findall(text)) % 2 == 0


def _spaces_in_quotes(text: str) -> list[Replacement]:
    """The edits that trim each quotation. French guillemets have their spaces by right."""
    if not _has_paired_quotes(text):
        return []
    edits = []
    quotes = list(_QUOTE.finditer(text))
    for opening, closing in zip(quotes[::2], quotes[1::2], strict=True):
        quoted = text[opening.end() : closing.start()]
        is_nested = closing[0] == "„" or opening[0] == closing[0] == "“" or text[closing.end() :][:1].isalnum()
        if quoted.strip() not in ("", quoted) and not is_nested:
            edits.append(Replacement(opening.end(), closing.start(), quoted.strip()))
    return edits

"""The arrays of a JSON message file, whose elements move whole."""

import json
import re
from collections.abc import Sequence

from cat_lsp.formats.messages.entries import Key
from cat_lsp.text.positions import Replacement

Span = tuple[int, int]
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


def elements(text: str, key: Key) -> list[Span] | None:
    """Finds where each element of the array at `key` stands.

    Gives None where that is no array, or the file is not valid.
    """
    at = _skipped(text, 0)
    try:
        for step in key:
            at = _children(text, at)[step][0]
        return list(_children(text, at).values()) if text.startswith("[", at) else None
    except (ValueError, LookupError, RecursionError):
        return None


def rearranging(text: str, spans: Sequence[Span], new: Sequence[str]) -> Replacement:
    """Puts these elements in the place of an array's own, laid out as those were."""
    start, end = spans[0][0], spans[-1][1]
    gap = (
        text[spans[0][1] : spans[1][0]]
        if len(spans) > 1
        else "," + (text[text.rindex("[", 0, start) + 1 : start] or " ")
    )
    return Replacement(start, end, gap.join(new))


def _children(text: str, opening: int) -> dict[str, Span]:
    """The values of the object or array that opens there, by key or index."""
    if text[opening] not in "[{":
        return {}
    decoder, found = json.JSONDecoder(), dict[str, Span]()
    at = _skipped(text, opening + 1)
    while text[at] not in "]}":
        name = str(len(found))
        if text[opening] == "{":
            name, at = decoder.raw_decode(text, at)
            at = _skipped(text, at)
        end = decoder.raw_decode(text, at)[1]
        found[name] = at, end
        at = _skipped(text, end)
    return found


def _skipped(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    assert between
    return between.end()

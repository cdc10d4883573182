"""Finds a segment of the memory in the file that it came from, however that file wraps and escapes it."""

import re

from cat_text.letters import WORD

_WORDS = 12  # that are compared


def span_in(text: str, segment: str, likely_from: int = 0) -> tuple[int, int] | None:
    """Finds the segment as it is written, or else by its first words."""
    if (start := text.find(segment, likely_from)) >= 0 or (start := text.find(segment)) >= 0:
        whole = re.compile(rf"(?<![^\W\d_]){re.escape(segment)}(?![^\W\d_])").search(text, start)
        return whole.span() if whole else (start, start + len(segment))
    words = WORD.findall(segment)[:_WORDS]
    if not words:
        return None
    first, *rest = map(re.escape, words)
    found = re.search(first + "".join(f"(?>.{{0,40}}?{word})" for word in rest), text, re.S)
    return found.span() if found else None

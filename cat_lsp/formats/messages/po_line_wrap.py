"""Breaks a PO string into lines as gettext does, at the width that its file uses."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from cat_text.letters import UNSPACED

NO_LIMIT = 10**9
_WIDTHS = (79, 78, 76, 77, *range(80, 91), 100, 120, NO_LIMIT)  # gettext's, polib's and Babel's come first
_CLOSING = r"!),./:;?\]}，。、；：！？）》」』”’"
# The common cases of Unicode's line breaking algorithm.
_BREAK = re.compile(
    rf"""(?<![(\[{{]\ )(?<=\ )(?![\ {_CLOSING}]|\\n)
    | (?<=[-/!?|}}])(?=[^\W\d]|[`*<\[(]) | (?<=[.:,;)\]])(?=[`*<\[(])(?<![)\]](?=[`*<])) | (?<=[:.])(?=[^\W\d])
    | (?<=[{UNSPACED}，。、；：！？）》」』])(?![\ {_CLOSING}“‘]|\\[n"])
    | (?<![\ (\[（《「『“‘"])(?=[{UNSPACED}（《])""",
    re.VERBOSE,
)
_PARAGRAPH = re.compile(r"(?:[^\\]|\\[^n])*+(?:\\n|\\?\Z)")


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def wrapped(keyword: str, escaped: str, width: int) -> list[str]:
    """Breaks a string into what stands between the quotes of each line. The first line is the keyword's."""
    paragraphs = [paragraph for paragraph in _PARAGRAPH.findall(escaped) if paragraph]
    fits = columns(f'{keyword} "{escaped}"') <= width or not _BREAK.search(escaped, 1)
    if len(paragraphs) <= 1 and fits:
        return [escaped]
    lines = [""]
    for paragraph in paragraphs:
        used = width
        for word in filter(None, _BREAK.split(paragraph)):
            if used + columns(word) > width - 2:
                lines.append("")
                used = 0
            lines[-1] += word
            used += columns(word)
    return lines


def width_of(strings: Iterable[tuple[str, list[str]]]) -> int:
    """Gives the width that best explains some long strings, each given as its keyword and its lines."""
    long = ((keyword, *lines) for keyword, lines in strings if sum(map(columns, lines)) > 70)
    return _best_width(tuple(islice(long, 30)))


@lru_cache(maxsize=4)
def _best_width(long: tuple[tuple[str, ...], ...]) -> int:
    return max(_WIDTHS, key=lambda width: sum(wrapped(k, "".join(lines), width) == lines for k, *lines in long))

"""Code and mathematics that stand between two delimiters: paired shortcodes, and LaTeX environments."""

import re

_NAMES = (
    r"(?:highlight|code(?:[_-]?(?:block|snippet|toggle))?|sourcecode|syntax|prism|pre|terminal|console|shell|command"
    r"|text(?=\s++(?:syntax=|\w++(?!=)|[>%]\}\}))|rawhtml|mermaid|plantuml|graphviz|goat|chart|math|mathjax|katex|latex|tex|comment|raw)"
)
_PROSE = "document|abstract|itemize|enumerate|description|quote|quotation|center|theorem|lemma|proof|definition"
_ARGUMENTS = r"(?![\w/-])(?:[^{}]|\{[^{}]{0,100}+\}){0,500}?"
_DELIMITER = re.compile(
    rf"""\{{\{{[<%]\s*+(?P<hugo_end>/\s*+)?(?P<hugo>{_NAMES}){_ARGUMENTS}(?<!/)[>%]\}}\}}
    | \{{%-?\s*+(?P<liquid_end>end|/)?(?P<liquid>{_NAMES}){_ARGUMENTS}(?<!/)%\}}
    | \\(?:begin|(?P<latex_end>end))\{{(?!{_PROSE})(?P<latex>[A-Za-z]{{1,30}}\*?)\}}""",
    re.VERBOSE,
)
_BLANK = re.compile(r"\n[ \t>]*+\r?\n")


def enclosures(text: str) -> dict[int, int]:
    """Maps the start of each enclosure to its end. A delimiter without its partner encloses nothing."""
    opened: dict[tuple[str, str], list[int]] = {}
    found = {}
    for match in _DELIMITER.finditer(text):
        syntax = next(name for name in ("hugo", "liquid", "latex") if match[name])
        starts = opened.setdefault((syntax, match[syntax]), [])
        if not match[f"{syntax}_end"]:
            starts.append(match.start())
        elif starts:
            start = starts.pop()
            # Liquid's raw is also put around whole pages of prose.
            if match[syntax] != "raw" or (match.end() - start < 2000 and not _BLANK.search(text, start, match.end())):
                found[start] = match.end()
    return found


def reaches_outside(text: str, start: int, end: int) -> bool:
    """Says whether an enclosure lies partly in this stretch, which then cannot be parsed by itself."""
    return any(
        first < end and start < last and (first < start or end < last) for first, last in enclosures(text).items()
    )


def has_delimiter(text: str, start: int, end: int) -> bool:
    return bool(_DELIMITER.search(text, start, end))

"""SRT subtitles. A cue's key is its start and its end, in milliseconds."""

import re
from collections.abc import Iterator, Sequence

from cat_lsp.formats.format import Linking, MessageFormat
from cat_lsp.formats.messages.cues import Cue
from cat_lsp.formats.messages.entries import Entry, Key, Message, SyntaxProblem
from cat_lsp.text.positions import LINE_END, Replacement

_BREAK = r"(?>\r\n|\r|\n)"
_HEAD = re.compile(
    rf"(?<![^\r\n\ufeff])(?:(?P<number>\d+)[ \t]*{_BREAK})?(?P<times>[ \t]*\d[\d:,. \t]*+-->[^\r\n]*){_BREAK}?"
)
_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)[,.](\d{1,3})"
_TIMES = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?!\d)")
_TEXT = re.compile(rf"(?:[ \t]*+[^\r\n]+(?:{_BREAK}[ \t]*+[^\r\n]+)*)?")
_STRAY = re.compile(r"[^\s\ufeff][^\r\n]*")


def scan(text: str, start: int, context: Key, language: str) -> Iterator[Entry]:
    """Reads the cues from `start` on, one an entry."""
    while start < len(text):
        head = _HEAD.match(text, start)
        following = _HEAD.search(text, head.end() if head else start)
        raw = text[start : following.start() if following else len(text)]
        words = _TEXT.match(raw, len(head[0])) if head else None
        times = _TIMES.match(head["times"]) if head else None
        problems = []
        if head and not times:
            hint = "Expected times such as 00:01:02,500 --> 00:01:04,000."
            problems.append(SyntaxProblem(*head.span("times"), hint).shifted(-start))
        if stray := _STRAY.search(raw, words.end() if words else 0):
            problems.append(
                SyntaxProblem(*stray.span(), "This text is in no cue. A cue starts with its number and times.")
            )
        cues: tuple[Message, ...] = ()
        if times and words:
            key = _milliseconds(times.groups()[:4]), _milliseconds(times.groups()[4:])
            cues = (Cue("message", raw, (words.span(),), language, True, key),)
        yield Entry(len(raw), (), (cues, cues), tuple(problems))
        start += len(raw)


def adding(text: str, original: Message, after: Message | None, line_end: str) -> Replacement | None:
    """Gives the edit that adds an empty cue with the original's number and times.

    Other cues keep their numbers, which players ignore.
    """
    head = _HEAD.match(original.raw)
    assert head
    cue = LINE_END.sub(line_end, head[0].rstrip("\r\n"))
    if after is None:
        at = int(text.startswith("\ufeff"))
        return Replacement(at, at, cue + line_end * (2 if text[at:].strip() else 1))
    at = text.index(after.raw) + len(after.raw.rstrip("\r\n"))
    return Replacement(at, at, line_end * 2 + cue)


def removing(text: str, message: Message) -> Replacement | None:
    start = text.index(message.raw)
    return Replacement(start, start + len(message.raw), "")


def retiming(cue: Message, start: int, end: int) -> Replacement:
    """Gives the edit of its `raw` that gives it these times, in milliseconds."""
    head = _HEAD.match(cue.raw)
    times = head and _TIMES.match(cue.raw, head.start("times"))
    assert times
    return Replacement(*times.span(), f"{_written(start)} --> {_written(end)}")


def _written(milliseconds: int) -> str:
    seconds, rest = divmod(max(milliseconds, 0), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{rest:03}"


def _milliseconds(parts: Sequence[str | None]) -> str:
    hours, minutes, seconds = (int(part or 0) for part in parts[:3])
    return str(((hours * 60 + minutes) * 60 + seconds) * 1000 + int((parts[3] or "").ljust(3, "0")))


SRT = MessageFormat(
    name="srt",
    suffixes=(".srt",),
    scan=scan,
    linking=Linking.TIME,
    adding=adding,
    removing=removing,
    retiming=retiming,
    entry_border=re.compile(r"--> *\d+:"),
    border_lead="0:0,0 ",
)
FORMATS = (SRT,)

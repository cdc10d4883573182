"""JSON message files, flat or nested. A message's key is its path."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.messages.entries import Entry, Key, Message, SyntaxProblem
from cat_lsp.text.positions import Replacement

DEEPEST = 100
_TOKEN = re.compile(
    r"""[\s\ufeff]*+ (?P<token> "(?P<body>(?:[^"\\\r\n]++|\\[^\r\n])*+)(?P<close>")? (?P<colon>\s*+:)?
    | (?P<literal> (?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)\b ) | [{}\[\],] | [^"{}\[\],\r\n]+ )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r'\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]')
_VALID = re.compile(rf"(?:[^\\\x00-\x1f]++|{_ESCAPE.pattern})*+")
_MEMBER = re.compile(r'[\s,]*+("(?:[^"\\]|\\.)*+")\s*:\s*')
_EXPECTED = {"key": 'a "key":', "value": "a value", "comma": "a comma or a closing bracket", "end": "nothing more"}


@dataclass(frozen=True, eq=False)
class JsonMessage(Message):
    """Reads and writes a JSON string."""

    ESCAPE = _ESCAPE

    @staticmethod
    def unescaped(match: re.Match[str]) -> str:
        return str(json.loads(f'"{match[0]}"'))

    def escaped(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False)[1:-1]

    def writing(self, changes: list[Replacement], neighbours: Sequence[Block], line_end: str) -> list[Replacement]:
        """Escapes letters and slashes if the file does."""
        sample = "".join(block.raw for block in neighbours[:500])
        ascii_only = sample.isascii() and bool(re.search(r"\\u(?!00[0-7a])", sample))
        slashes = "\\/" in sample and not re.search(r"(?<!\\)/", sample)

        def spelt(text: str) -> str:
            text = re.sub(r"[^\0-\x7f]+", lambda letters: json.dumps(letters[0])[1:-1], text) if ascii_only else text
            return text.replace("/", "\\/") if slashes else text

        return [replace(edit, text=spelt(edit.text)) for edit in super().writing(changes, neighbours, line_end)]


def scan(text: str, start: int, context: Key, language: str) -> Iterator[Entry]:
    """Reads the entries from `start` on.

    An entry ends with a string. The context has each open bracket with its latest key or index.
    """
    path, at = list(context), start
    problems: list[SyntaxProblem] = []
    expected, last = "comma" if path else "value", ""
    while match := _TOKEN.match(text, at):
        token, at, within = match["token"], match.end(), path[-1][0] if path else ""
        closes = within + token in ("{}", "[]")
        is_value = token in ("{", "[") or match["literal"] or (match["body"] is not None and not match["colon"])
        kind = "key" if match["colon"] else "value" if is_value else "comma" if token == "," or closes else ""
        fault = None if kind == expected or (closes and last == within) else f"Expected {_EXPECTED[expected]} here."
        if match["body"] is not None and not match["close"]:
            fault = "This string has no closing quote."
        elif match["body"] and not _VALID.fullmatch(match["body"]):
            fault = "This string has a control character, or an escape that JSON does not know."
        elif token in ("{", "[") and len(path) >= DEEPEST:
            fault, token = f"This is nested more than {DEEPEST} levels deep.", ""
        if fault and not problems:
            problems.append(SyntaxProblem(match.start("token") - start, at - start, fault))
        holds_message = kind == "value" and match["body"] is not None and path and "value" in (expected, within)
        if kind == "key" and within == "{":
            name = _ESCAPE.sub(JsonMessage.unescaped, match["body"])
            is_note = name == "description" and path[-1] in ("{message", "{defaultMessage")
            path[-1], expected = "{@" + name if is_note else "{" + name, "value"
        elif token in ("{", "["):
            path.append("{" if token == "{" else "[0")
            expected = "key" if token == "{" else "value"
        elif token == "," and path:
            path[-1] = f"[{int(path[-1][1:]) + 1}" if within == "[" else path[-1]
            expected = "key" if within == "{" else "value"
        elif closes or kind == "value":
            if closes:
                path.pop()
            expected = "comma" if path else "end"
        last = token
        if holds_message:
            key, content = tuple(step[1:] for step in path), ((match.start("body") - start, match.end("body") - start),)
            message = JsonMessage("message", text[start:at], content, language, True, key, broken=bool(problems))
            messages = () if any(step.startswith(("@", "$schema")) for step in key) else (message,)
            yield Entry(at - start, context, (messages, messages), tuple(problems))
            start, context, problems = at, tuple(path), []
    if path and not problems:
        problems.append(SyntaxProblem(at - start, at - start, "A closing bracket is missing."))
    yield Entry(len(text) - start, context, problems=tuple(problems))


@dataclass(frozen=True)
class _Member:
    start: int
    value: int
    end: int


def adding(text: str, original: Message, after: Message | None, line_end: str) -> Replacement | None:
    """Gives the edit that adds an empty message with the original's key, and the objects around it.

    None means that it has no place.
    """
    if not (found := _nearest_object(text, original.key)):
        return None
    depth, opening, members = found
    if original.key[depth] in members or any(step.isdigit() for step in original.key[depth + 1 :]):
        return None
    first = next(iter(members.values()), None)
    step = indented[1] if (indented := re.search(r"[\r\n]([ \t]+)\S", text)) else "  "
    gap = text[opening + 1 : first.start] if first else line_end + step * (depth + 1)
    step = step if "\n" in gap else ""
    member = '""'
    for level, name in reversed(list(enumerate(original.key[depth:]))):
        member = f"{json.dumps(name, ensure_ascii=False)}: {member}"
        member = f"{{{gap}{step * level}{member}{gap}{step * (level - 1)}}}" if level else member
    if not first:
        return Replacement(opening + 1, text.index("}", opening), gap + member + gap.removesuffix(step))
    if after and after.key[:depth] == original.key[:depth] and (before := members.get("".join(after.key[depth:][:1]))):
        return Replacement(before.end, before.end, f",{gap}{member}")
    return Replacement(first.start, first.start, f"{member},{gap}")


def removing(text: str, message: Message) -> Replacement | None:
    """Gives the edit that removes a message from its object, with one comma."""
    found = _nearest_object(text, message.key)
    if not found or found[0] != len(message.key) - 1:
        return None
    members, member = list(found[2].values()), found[2][message.key[-1]]
    at = members.index(member)
    if at + 1 < len(members):
        return Replacement(member.start, members[at + 1].start, "")
    return Replacement(members[at - 1].end if at else found[1] + 1, member.end, "")


def _nearest_object(text: str, key: Key) -> tuple[int, int, dict[str, _Member]] | None:
    """The depth, the opening brace and the members of the deepest object on the way to `key`, in a valid file."""
    opening = len(text) - len(text.lstrip("\ufeff \t\r\n"))
    if not text.startswith("{", opening):
        return None
    for depth, step in enumerate(key):
        members, at = {}, opening + 1
        while name := _MEMBER.match(text, at):
            try:
                at = json.JSONDecoder().raw_decode(text, name.end())[1]
                members[json.loads(name[1])] = _Member(name.start(1), name.end(), at)
            except (ValueError, RecursionError):
                return None
        if not text[at:].lstrip().startswith("}"):
            return None
        if depth == len(key) - 1 or step not in members or text[members[step].value] != "{":
            return depth, opening, members
        opening = members[step].value
    return None


JSON = MessageFormat(
    name="json",
    suffixes=(".json",),
    scan=scan,
    adding=adding,
    removing=removing,
    empty_file="{}\n",
    needs_language_tag=True,
    has_json_arrays=True,
    key_end='":',
    entry_border=re.compile(r'"(?<!\\")\s*+[:,]'),
    border_lead='["',
)
FORMATS = (JSON,)

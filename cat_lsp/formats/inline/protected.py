"""The spans of a text that are not prose: code, link targets, tags, placeholders."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from cat_lsp.formats.prose.enclosures import enclosures
from cat_text.letters import UNIT


class Role(Enum):
    ATOM = "atom"  # stands in the sentence as a word does
    OPEN = "open"  # with its CLOSE, surrounds prose
    CLOSE = "close"
    SILENT = "silent"  # is not read out, and each language has its own: a soft hyphen, a comment


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    role: Role
    partner: int = -1  # where the other half of an OPEN or CLOSE starts


_ATTRIBUTES = r"""(?:\s(?:[^<>"'{]|"[^"]{0,2000}"|'[^']{0,500}'|\{(?:[^{}]|\{[^{}]*\})*\})*+)?"""
TAG = rf"</?[A-Za-z][\w:.-]*{_ATTRIBUTES}/?>"
_ROLE = r"(?::[A-Za-z][\w+.-]{0,30}){1,3}:"
_ROLE_END = re.compile(r"(?:\s*<[^`<>]*>)?`_{0,2}")
_SELECTOR = r"=?[\w-]+\s*\{"  # of a branch of an ICU message
PRINTF = (
    r"(?<!\d)%(?:\d+\$|\(\w+\))?[-+#0]?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:ll?|hh?|z)?[sdifxXrucg@](?![A-Za-z])"
    r"|%\(\w+\)[sd]|%\d+\$[sd@]|%[A-Za-z_]\w+%(?!\w)|(?<![\d%])%[1-9](?![A-Za-z\d$%])"
    r"|(?<!\d)%d(?=(?:px|ms|[smhx])(?![A-Za-z]))"
)
# Markdown escapes brackets in the same way, so a formula has a sign of mathematics or else no word.
_FORMULA = "|".join(
    rf"""(?P<{name}>\\\\?)\{opening}
    (?= (?:(?!\\[][()])[^\\^_={{+<>|]){{0,300}}+ (?:[\^_={{+<>|]|\\[A-Za-z]) | (?:(?![^\W\d]{{3}})[^\\]){{1,60}}+ \\ )
    (?:(?!\\\{opening}).){{1,1000}}? (?P={name})\{closing}"""
    for name, opening, closing in (("inline", "(", ")"), ("display", "[", "]"))
)
_MARKS = r"&<{}\\:`\#$%\[\]!*_~"
_MAY_HOLD_ONE = re.compile(rf"[{_MARKS}@]|www\.")
_PATTERN = re.compile(  # the lookahead lists how a span can start, which spares most characters the rest
    rf"""
    (?= [{_MARKS}] | [BCEFILSXZ]< | https?: | ftp: | www\. | (?<![\w.+-]) [A-Za-z0-9._+-]++ @ ) (?:
    (?P<silent> &shy; | <!--.{{0,2000}}?--> | \{{/\*.{{0,2000}}?\*/\}} | \\(?=\s|$) )
    | (?P<role> (?: {_ROLE}` | (?<![`\w])` (?=[^`]{{1,500}}`__?(?!\w)) ) (?=[^`<\s][^`<]{{0,300}}<[^`<>]{{1,500}}>`)
        | :(?:dfn|guilabel|menuselection|emphasis|strong):` (?=[^`]{{1,300}}`) )
    | (?P<choice> \{{ \s*[\w.]+\s*,\s* (?:plural|select|selectordinal) \s*,\s* (?:offset:\s*\d+\s*)? {_SELECTOR} )
    | (?P<branch> \}} (?: (?P<selector>\s*{_SELECTOR}) | \s*\}} ) ) | (?P<count> \# )
    | (?P<atom>
        (?:{_ROLE})? (?<!`) (?P<ticks>`++) .{{1,2000}}? (?<!`)(?P=ticks)(?!`) (?:__?\b)?
        | {_FORMULA} | \$t\([^()]{{1,200}}+\)
        | \\(?:begin|end)\{{[A-Za-z]{{1,30}}\*?\}} | \\[!-/:-@\[-`{{-~]
        | \{{\{{[<%] .{{0,1000}}? [>%]\}}\}} | \{{% .{{0,1000}}? %\}} | \{{\{{ .{{0,1000}}? \}}\}}+
        | [$%]?\{{ (?:[^{{}}]|\{{[^{{}}]*+\}}){{0,500}}+ \}}
        | (?<![A-Za-z]) [BCEFILSXZ]< (?![/\s]) (?:[^<>]|<[^<>]*+>){{1,300}}+ >
        | <(?P<verbatim>code|kbd|samp|var|tt|cmd|command|literal|filename|file|sys|input|output|option|envar
            |ph|bpt|ept|it) (?![^<>]*/>)
            \b{_ATTRIBUTES}> .{{0,1000}}? </(?P=verbatim)>
        | <(?:[A-Za-z][\w+.-]*+:/|mailto:|[\w.+-]++@)[^\s<>]*+>
        | (?<![A-Za-z]) (?:(?:https?|ftp)://|www\.) (?:[!#-'*-;=?-Z\\^_a-z~]|\([^\s()]*+\))* (?:[A-Za-z0-9/=#]|(?<=\)))
        | (?<![\w.+-]) [A-Za-z0-9._+-]++ @ [A-Za-z0-9-]++ (?:\.[A-Za-z0-9-]++)+
        | %% | {PRINTF}
        | \$[A-Z_][A-Z0-9_]+\b | \$\$ .{{1,1000}}? \$\$ | \$ (?=[^\s\d$]) [^$]{{0,200}}[^\s$] \$ (?!\w)
        | \$ (?=\d[^$\\^_=]{{0,100}}+[\\^_=]) [\ -\#%-_a-~]{{1,200}}+ (?<!\s) \$ (?!\w)
        | \[[\^!][^\]\s]{{1,50}}\]:? | \[\[[^\]]{{1,200}}\]\] | ^\[[ xX]\](?=\s)
        | &(?:[A-Za-z][\w.-]{{0,30}}|\#\w{{1,8}}); | (?<![\w:]) :[a-z_+][a-z0-9_+-]{{1,40}}: (?![\w`])
    )
    | (?P<tag> {TAG} | </?\d{{1,3}}> | <\d{{1,3}}\ ?/> )
    | (?P<bracket> !?\[ )
    | (?P<target> \] (?: \( (?:[^()]|\([^()]*+\)){{0,2000}}+ \) | \[[^\[\]]{{0,200}}\] )? )
    | (?P<emphasis> \*{{1,3}} | _{{1,3}} | ~~ ) )
    """,
    re.VERBOSE,
)
_FILE_NAME = re.compile(r"[\w./-]*(?:/|\w\.[a-z]{2,4})", re.ASCII)


@lru_cache(maxsize=1000)
def protected_spans(text: str) -> tuple[Span, ...]:
    """In order. A bracket or an asterisk that nothing closes is prose; a tag that nothing closes is an atom."""
    if not _MAY_HOLD_ONE.search(text):
        return ()
    spans: dict[int, Span] = {}
    opened: dict[str, list[tuple[int, int]]] = {}

    def close(name: str, start: int, end: int) -> None:
        first, last = opened[name].pop()
        spans[first], spans[start] = Span(first, last, Role.OPEN, start), Span(start, end, Role.CLOSE, first)

    end, enclosed = 0, enclosures(text)
    while match := _PATTERN.search(text, end):
        (start, end), found = match.span(), match[0]
        if start in enclosed:
            end = enclosed[start]
            spans[start] = Span(start, end, Role.ATOM)
        elif match["silent"] or match["atom"] or (match["count"] and opened.get("{")):
            spans[start] = Span(start, end, Role.SILENT if match["silent"] else Role.ATOM)
        elif match["role"]:
            closing = _ROLE_END.search(text, end)
            assert closing
            opened["`"] = [(start, end)]
            close("`", *closing.span())
            end = closing.end()
        elif match["choice"]:
            spans[start] = Span(start, end, Role.ATOM)
            opened.setdefault("{", []).append((start, end))
        elif match["branch"] and opened.get("{"):
            close("{", start, start + 1 if match["selector"] else end)
            opened["{"] += [(start + 1, end)] if match["selector"] else []
        elif match["branch"] or match["count"]:
            end = start + 1
        elif match["tag"]:
            spans[start] = Span(start, end, Role.ATOM)
            name = "<" + re.split(r"[\s/>]", found.lstrip("</"), maxsplit=1)[0]
            if found[1] == "/" and opened.get(name):
                close(name, start, end)
            elif found[1] != "/" and found[-2] != "/":
                opened.setdefault(name, []).append((start, end))
        elif match["bracket"]:
            opened.setdefault("[", []).append((start, end))
        elif match["target"]:
            if len(found) > 1 and opened.get("["):
                close("[", start, end)
            elif opened.get("["):
                opened["["].pop()
        else:
            before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
            within_words = found[0] != "_"
            if opened.get(found) and not before.isspace() and (within_words or not after.isalnum()):
                close(found, start, end)
            elif not after.isspace() and (within_words or not before.isalnum()):
                opened.setdefault(found, []).append((start, end))
    return tuple(spans[start] for start in sorted(spans))


def blanked(text: str, atom: str = " ") -> str:
    """Of the same length, with atoms filled by `atom` and all other markup by spaces."""
    parts, at = [], 0
    for span in protected_spans(text):
        parts += [text[at : span.start], (atom if span.role is Role.ATOM else " ") * (span.end - span.start)]
        at = span.end
    return "".join([*parts, text[at:]])


def has_prose(text: str) -> bool:
    """A file's name is none."""
    return any(map(str.isalpha, blanked(text))) and not _FILE_NAME.fullmatch(text)


def has_open_markup(text: str) -> bool:
    """Whether a code span, a link target, a tag or a placeholder is still being typed."""
    prose = blanked(text)
    return bool(re.search(r"`|\]\(|\{", prose) or re.search(r"<\w", prose.rpartition(">")[2]))


def markup(text: str) -> list[str]:
    """The protected spans that a translation must have too."""
    return [text[span.start : span.end] for span in protected_spans(text) if span.role is not Role.SILENT]


def units(text: str) -> list[tuple[int, int]]:
    """Words, numbers, marks and protected spans."""
    prose = re.finditer(rf"\d+(?:[.,]\d+)+|{UNIT.pattern}", blanked(text))
    return sorted([*(match.span() for match in prose), *((span.start, span.end) for span in protected_spans(text))])

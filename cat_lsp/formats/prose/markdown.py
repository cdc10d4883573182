"""Markdown and MDX. markdown-it finds the blocks; this finds where their text stands in the file."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from cat_lsp.formats.blocks import Scanned
from cat_lsp.formats.format import ProseFormat
from cat_lsp.formats.inline.pieces import TAG
from cat_lsp.formats.prose.enclosures import enclosures
from cat_lsp.text.positions import Lines

DEEPEST = 100  # quotes; a list counts twice
# Blocks that site generators add, from their first characters to their end.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z) | \{/\*.*?(?:\*/\}|\Z) | <(script|style|pre|svg|math)\b.*?(?:</\1>|\Z)
    | \[![A-Z]+\] | \$\$[ \t]*\n.*?(?:\$\$|\Z)
    | (?::::|///(?=\s|\Z)|<<<|!!!\s|\?\?\?\+?\s|===\ ")[^\n]*""",
    re.VERBOSE | re.DOTALL,
)
_DISPLAY_MATH = re.compile(r"(\\\\?)\[[ \t]*\n.*?\1\]", re.DOTALL)
_TAGS_ALONE = re.compile(rf"(?:(?:{TAG}|\{{\{{[<%].*?[>%]\}}\}}|\{{[%*].*?[%*]\}})[ \t]*)++(?=\n|\Z)", re.DOTALL)
_MODULE_LINE = re.compile(r"(?:import\s.*['\"{]|import\s*\{|export\s+(?:const|let|var|default|function|async|\{))")
_TITLE = re.compile(r":::+\w+\[(.+)\]|/// \w+ \| (.+)|:::+ ?(?:tip|note|info|warning|danger|caution|details) ([^{]+)")
_ANCHOR = re.compile(r"(?<!\s)\s*+\{(?::?\s*[#.][^{}]*|/\*[^{}]*\*/)\}\s*$")
_INDENTED_BODY = re.compile(r"\s*(?:!!!|\?\?\?\+?|===) ")
_FOOTNOTE = re.compile(r"\[\^[^\]\s]{1,50}\]: ")
_KINDS = {"paragraph_open": "paragraph", "th_open": "cell", "td_open": "cell"}


def scan(text: str, *, mdx: bool = False) -> list[Scanned]:
    """Finds the blocks of a page's body, in order."""
    lines = Lines(text)
    blocks: list[Scanned] = []
    tokens = _parser(mdx).parse(text, {"mdx": mdx})
    top_line = -1  # of the outermost block, until something is found in it; a list's marker may stand alone there
    row_line = cell_from = 0
    for i, token in enumerate(tokens):
        if token.level == 0 and token.map:
            top_line = token.map[0]
        if token.type == "thead_close":
            blocks.append(_opaque("frame", lines, row_line + 1, row_line + 1))
        if token.map is None:
            continue
        first, last = token.map[0], min(token.map[1], len(lines.starts)) - 1
        found: list[Scanned] = []
        if token.type == "tr_open":
            row_line, cell_from = first, 0
        elif token.type == "inline" and tokens[i - 1].type in ("th_open", "td_open"):
            start, end = lines.span(row_line)
            written = token.content.replace("|", "\\|")
            if written and (at := text.find(written, start + cell_from, end)) >= 0:
                found, cell_from = [Scanned("cell", start, end, ((at, at + len(written)),))], at + len(written) - start
        elif token.type == "inline":
            found = [_inline(lines, token, tokens[i - 1], tokens[i - 2] if i > 1 else None)]
        elif token.type == "code_block" and blocks and _INDENTED_BODY.match(text, blocks[-1].start):
            found = list(_indented(lines, first, last))
        elif token.type == "deep":
            found = [_opaque("deep", lines, first, last)]
        elif token.type in ("fence", "code_block", "enclosure"):
            found = [_opaque("code", lines, first, last)]
        elif token.type in ("markup", "hr", "definition"):
            found = [_opaque("markup", lines, first, last)]
        for block in found:
            top_level = top_line == first and token.type != "code_block"
            blocks.append(replace(block, top_level=True) if top_level else block)
            top_line = -1
    return blocks


def _inline(lines: Lines, token: Token, parent: Token, grandparent: Token | None) -> Scanned:
    assert token.map and parent.map
    content = []
    for number, piece in enumerate(token.content.split("\n"), token.map[0]):
        start, end = lines.span(number)
        line, piece = lines.text[start:end].replace("\0", "\ufffd"), piece.strip(" \t")
        marker = len(line) - len(line.lstrip("#> \t"))
        at = start + max(line.find(piece, marker) if parent.markup.startswith("#") else line.rfind(piece), 0)
        content.append((at, at + len(piece)))
    kind = _KINDS.get(parent.type, f"heading{parent.tag[1:]}")
    if kind.startswith("heading"):
        start, end = content[-1]
        anchor = _ANCHOR.search(lines.text[start:end])
        content[-1] = (start, start + anchor.start()) if anchor else (start, end)
    elif grandparent and grandparent.type == "list_item_open":
        kind = "item"
    return Scanned(kind, lines.starts[parent.map[0]], lines.span(parent.map[1] - 1)[1], tuple(content))


def _opaque(kind: str, lines: Lines, first: int, last: int) -> Scanned:
    while last > first and not lines.text[slice(*lines.span(last))].strip():
        last -= 1
    start, end = lines.starts[first], lines.span(last)[1]
    title = _TITLE.fullmatch(lines.text[start:end].rstrip()) if kind == "markup" else None
    if title and title.lastindex:
        return Scanned(
            "title", start, end, ((start + title.start(title.lastindex), start + title.end(title.lastindex)),)
        )
    return Scanned(kind, start, end, tuple(lines.span(number) for number in range(first, last + 1)))


def _indented(lines: Lines, first: int, last: int) -> Iterator[Scanned]:
    """The body of an MkDocs admonition or tab is indented, yet it is prose."""
    start = lines.starts[first]
    for block in scan(lines.text[start : lines.span(last)[1]], mdx=True):
        content = tuple((a + start, b + start) for a, b in block.content)
        yield Scanned(block.kind, block.start + start, block.end + start, content)


@cache
def _parser(mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": DEEPEST + 3}).enable("table")
    parser.disable(["inline", "text_join", "html_block", *(["code"] if mdx else [])])
    parser.block.ruler.before("lheading", "markup", _markup_rule, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.block.ruler.before("table", "deep", _deep_rule)
    parser.block.ruler.before("markup", "footnote", _footnote_rule, {"alt": ["paragraph"]})
    if mdx:
        parser.block.ruler.before("markup", "indented_tags", _indented_tags_rule)
    parser.block.ruler.before("table", "enclosure", _enclosure_rule, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


def _footnote_rule(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A footnote ends the paragraph before it, and is then read as one itself."""
    return silent and bool(_FOOTNOTE.match(state.src, state.bMarks[line] + state.tShift[line]))


def _indented_tags_rule(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """In MDX a line of tags ends a paragraph however far it is indented. markdown-it looks only at the near ones."""
    for later in range(line + 1, min(end_line, line + 60)):
        if state.isEmpty(later):
            break
        if state.sCount[later] > state.blkIndent + 3 and state.src[state.bMarks[later] + state.tShift[later]] == "<":
            state.sCount[later] = state.blkIndent + 3
    return False


def _deep_rule(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Past its own limit, markdown-it would drop the rest of the file."""
    if state.level > DEEPEST:
        state.line = line + 1
        state.push("deep", "", 0).map = [line, state.line]
    return state.level > DEEPEST


def _enclosure_rule(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """A code shortcode or a displayed formula that has its lines to itself."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith(("{", "\\"), start) or state.is_code_block(line):
        return False
    if "enclosures" not in state.env:
        state.env["enclosures"] = enclosures(state.src)
    formula = _DISPLAY_MATH.match(state.src, start, _paragraph_end(state, line, end_line))
    end = formula.end() if formula else state.env["enclosures"].get(start)
    if end is None or end > state.eMarks[end_line - 1]:
        return False
    last = bisect_left(state.eMarks, end, line, end_line)
    if state.src[end : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
        state.push("enclosure", "", 0).map = [line, state.line]
    return True


def _paragraph_end(state: StateBlock, line: int, end_line: int) -> int:
    following = line + 1
    while following < min(end_line, line + 60) and not state.isEmpty(following):
        following += 1
    return state.eMarks[following - 1]


def _markup_rule(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if state.src[start : start + 1] not in "<{$:/!?=[ie":
        return False
    end, limit = _paragraph_end(state, line, end_line), state.eMarks[end_line - 1]
    if match := _MARKUP.match(state.src, start, limit) or _TAGS_ALONE.match(state.src, start, end):
        end = match.end()
    elif silent or not (state.env["mdx"] and _MODULE_LINE.match(state.src, start)):
        return False
    last = line
    while last + 1 < end_line and state.eMarks[last] < end:
        last += 1
    if last == line and state.src[end : state.eMarks[line]].strip():
        return False  # a comment that leads a line of prose
    if not silent:
        state.line = last + 1
        state.push("markup", "", 0).map = [line, state.line]
    return True


MARKDOWN = ProseFormat(
    name="markdown",
    suffixes=(".md", ".markdown"),
    scan=scan,
    twin_suffixes={".md": ".mdx"},
    has_front_matter=True,
    is_markdown=True,
)
MDX = replace(MARKDOWN, name="mdx", suffixes=(".mdx",), scan=partial(scan, mdx=True), twin_suffixes={".mdx": ".md"})
FORMATS = (MARKDOWN, MDX)

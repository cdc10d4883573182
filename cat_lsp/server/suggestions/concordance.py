"""Finds the translations in the memory that have a word or a term, and where their files hold them."""

import asyncio
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from cat_lsp.bitext.links import Side
from cat_lsp.memory.translations import locate
from cat_lsp.memory.translations.database import Memory
from cat_lsp.memory.translations.origins import MemorySource
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.positions import Lines
from cat_lsp.text.saved_text import BrokenFile, read_text
from cat_text.letters import WORD, is_unspaced

_LARGEST_SEARCHED = 50_000_000  # bytes of a file in which a reference is located


Hit = tuple[Path, Lines, tuple[int, int]]  # a file, its text, and a span of that


async def hits(ls: Workbench, open_pair: OpenPair, side: Side, offset: int) -> list[Hit]:
    """Finds the translations whose source or target has the word or the term at an offset."""
    document, direction = open_pair.pair.documents[side], open_pair.pairing.direction()
    start, end = document.lines.span(document.lines.number(offset))
    line, at = document.text[start:end], offset - start
    glossary = await ls.memory.glossary(open_pair, Side.TARGET if open_pair.pair.is_one_file else side.other)
    terms = glossary.in_source(line)
    if not (phrase := next((line[x.start : x.end] for x in terms if x.start <= at <= x.end), _word_at(line, at))):
        return []
    found = []
    for own in list(Side) if open_pair.pair.is_one_file else [side]:
        query = partial(Memory.concordance, phrase=phrase, direction=direction.reversed if own else direction)
        for match in await ls.memory.read(open_pair, query):
            found += [(MemorySource.of(key).name, match.source if own else match.target) for key in match.origins]
    resources, buffers = ls.memory.resources(open_pair), {p: b.lines for p, b in ls.state.buffers.items()}
    allowed = [(name, text) for name, text in found if resources.allows(resources.root / name)]
    return await asyncio.to_thread(_located, resources.root, allowed, buffers)


def _word_at(line: str, at: int) -> str:
    """Gives the word at an offset, or in Chinese two characters."""
    words = [word for word in WORD.finditer(line) if word.start() <= at <= word.end()]
    if not words or not is_unspaced(words[-1][0][0]):
        return words[-1][0] if words else ""
    start = words[-1].start()
    return line[start : start + 1 + is_unspaced(line[start + 1 : start + 2] or " ")]


def _located(root: Path, texts: list[tuple[str, str]], buffers: dict[Path, Lines]) -> list[Hit]:
    @cache
    def read(path: Path) -> Lines:
        with suppress(BrokenFile):  # it was named when the memory took it in
            return buffers.get(path) or Lines(read_text(path, _LARGEST_SEARCHED))
        return Lines("")

    found, reached = [], dict[str, int]()
    for name, text in reversed(dict.fromkeys(texts)):  # the oldest first, which is mostly a file's own order
        if span := locate.span_in(read(root / name).text, text, reached.get(name, 0)):
            found.append((root / name, read(root / name), span))
            reached[name] = span[0]
    return found[::-1]

"""The memory in an editor: matches for a segment, and the concordance."""

import asyncio
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from lsprotocol import types

from cat_lsp.bitext.links import Link, Side
from cat_lsp.features.reuse import memory_matches
from cat_lsp.features.reuse.memory_matches import Offer
from cat_lsp.inference.worker_client import Priority
from cat_lsp.memory.translations import locate
from cat_lsp.memory.translations.database import Memory, MemoryMatch
from cat_lsp.memory.translations.origins import MemorySource
from cat_lsp.project.resources import stamp
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.text.positions import Lines
from cat_lsp.text.saved_text import BrokenFile, read_text
from cat_models.tasks import CannotAnswer
from cat_text.letters import WORD, is_unspaced

_OFFERED = 3
_MODEL_FREE_S = 0.03  # enough for a repair that needs no model, or one that is worked out already
_LARGEST_SEARCHED = 50_000_000  # bytes of a file in which a reference is located


async def found(ls: Workbench, session: OpenPair, link: Link, side: Side) -> list[MemoryMatch]:
    """For writing `side` of the link."""
    text, direction, origin = link.texts[side.other], session.pairing.direction(side), ls.library.origin(session)
    if not text or not link.has_prose:
        return []
    database = ls.library.holdings(session).database
    given = text, direction, database, stamp([database, database.with_name(f"{database.name}-wal")])
    if not session.looked_up or session.looked_up[0] != given:
        session.looked_up = given, await ls.library.read(session, lambda memory: memory.lookup(text, direction))
    stored = session.looked_up[1]
    recent = memory_matches.recent(session.pair, text, origin) if side is Side.TARGET else []
    return memory_matches.others([*stored, *recent], link, side, origin)[:_OFFERED]


async def offers(
    ls: Workbench, session: OpenPair, link: Link, side: Side, known: list[MemoryMatch], patience_s: float
) -> list[Offer]:
    """The best comes repaired if it is fuzzy, once that is done. The work goes on when the time is up."""
    listed = [Offer(match) for match in known]
    if not known or known[0].score == 100:
        return listed

    async def repair() -> list[Offer]:
        sentences = [segment.text for segment in link.segments[side.other]]
        ask = ls.lazy_asker(session, side, Priority.ASKED, load=False)
        given = known[0], tuple(sentences), side, await ls.library.glossary(session, side)
        with suppress(CannotAnswer):
            if not session.repaired or session.repaired[0] != given:
                session.repaired = (
                    given,
                    await memory_matches.repaired(known[0], sentences, session.pair.documents[side], ask),
                )
            return [session.repaired[1], *listed[1:]]
        return listed

    work, model = ls.spawn(repair()), ls.model(session, side, load=False)
    ls.newest.replace("repair", [work])
    await asyncio.wait([work], timeout=patience_s if model and model.name and patience_s else _MODEL_FREE_S)
    return work.result() if work.done() and not work.cancelled() else listed


async def references(ls: Workbench, params: types.ReferenceParams) -> list[types.Location]:
    """The translations in the memory whose source or target has the word or the term under the cursor."""
    locations: list[types.Location] = []
    for session, side in ls.located(params.text_document.uri):
        ls.wake(session)
        document, direction = session.pair.documents[side], session.pairing.direction()
        offset = ls.offset(document.lines, params.position)
        start, end = document.lines.span(document.lines.number(offset))
        line, at = document.text[start:end], offset - start
        terms = (await ls.library.glossary(session, Side.TARGET if session.pair.is_one_file else side.other)).in_source(
            line
        )
        if not (phrase := next((line[x.start : x.end] for x in terms if x.start <= at <= x.end), _word_at(line, at))):
            continue
        hits = []
        for own in list(Side) if session.pair.is_one_file else [side]:
            query = partial(Memory.concordance, phrase=phrase, direction=direction.reversed if own else direction)
            for match in await ls.library.read(session, query):
                hits += [(MemorySource.of(key).name, match.source if own else match.target) for key in match.origins]
        holdings, buffers = ls.library.holdings(session), {p: b.lines for p, b in ls.project.buffers.items()}
        hits = [(name, text) for name, text in hits if holdings.allows(holdings.root / name)]
        for path, lines, span in await asyncio.to_thread(_located, holdings.root, hits, buffers):
            location = types.Location(ls.uri(path), ls.range(lines, *span))
            if location not in locations:
                locations.append(location)
    return locations


def _word_at(line: str, at: int) -> str:
    """In Chinese, two characters."""
    words = [word for word in WORD.finditer(line) if word.start() <= at <= word.end()]
    if not words or not is_unspaced(words[-1][0][0]):
        return words[-1][0] if words else ""
    start = words[-1].start()
    return line[start : start + 1 + is_unspaced(line[start + 1 : start + 2] or " ")]


def _located(
    root: Path, hits: list[tuple[str, str]], buffers: dict[Path, Lines]
) -> list[tuple[Path, Lines, tuple[int, int]]]:
    @cache
    def read(path: Path) -> Lines:
        with suppress(BrokenFile):
            return buffers.get(path) or Lines(read_text(path, _LARGEST_SEARCHED))
        return Lines("")

    found, reached = [], dict[str, int]()
    for name, text in reversed(dict.fromkeys(hits)):  # the oldest first, which is mostly a file's own order
        if span := locate.span_in(read(root / name).text, text, reached.get(name, 0)):
            found.append((root / name, read(root / name), span))
            reached[name] = span[0]
    return found[::-1]

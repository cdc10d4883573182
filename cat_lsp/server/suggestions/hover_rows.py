"""The rows of the hover, which are also prepared ahead for the segments around the cursor."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.features.bilingual.versions import translated_spans
from cat_lsp.features.fixes import quick_fixes
from cat_lsp.features.hover.render import Row
from cat_lsp.features.markup.masked_text import StandIns, masked_offset
from cat_lsp.features.reuse import memory_matches
from cat_lsp.features.translate.fresh_translation import translation
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.inference.ask import Ask
from cat_lsp.inference.worker_client import Priority
from cat_lsp.memory.terms.glossary import Rule
from cat_lsp.memory.translations import origins
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import memory_offers
from cat_lsp.services import mixed_sentences
from cat_lsp.text.words import summary
from cat_models.tasks import CannotAnswer, Locate, Translate
from cat_text.letters import UNIT

_REPAIR_S = 10.0
_LONG = 400  # characters of a link; finding the counterparts of all words of a longer one would hold up a key
_TERMS, _MATCHES = 10, 100  # the places of their first rows


def prepare(ls: Workbench, open_pair: OpenPair, side: Side, link: Link) -> None:
    """Has the loaded models work out the rows of a link and its neighbours, while they have nothing else to do."""

    async def work() -> None:
        if not (model := ls.model(open_pair, Side.TARGET, load=False)):
            return
        await model.settled.wait()
        for each in nearby:
            if model.can(Translate) and each in open_pair.pair.index:
                for job in Sheet(ls, open_pair, side, each, None, load=False).jobs:
                    await job()

    neighbours = (open_pair.pair.neighbour(link, side, step) for step in (1, -1))
    nearby = [each for each in (link, *neighbours) if each and _is_worth_preparing(each)]
    ls.latest.restart("next hover", work)


def _is_worth_preparing(link: Link) -> bool:
    return link.has_prose and link.kind not in OPAQUE_KINDS and max(map(len, link.texts)) <= _LONG


class Sheet:
    """Holds the rows for one pair, to which each of its jobs adds. With no cursor, they are only being prepared."""

    def __init__(
        self, ls: Workbench, open_pair: OpenPair, side: Side, link: Link, cursor: int | None, load: bool
    ) -> None:
        self._priority = Priority.IDLE if cursor is None else Priority.ASKED
        self._ls, self._open_pair, self._side, self._link, self._load = ls, open_pair, side, link, load
        self._pair: Pair = open_pair.pair
        self._languages = [document.language for document in self._pair.documents]
        text, counterpart, before = link.texts[side], link.texts[side.other], link.baseline.texts[side.other]
        self.rows = {
            0: Row(self._languages[side.other], counterpart or "No counterpart.", file=open_pair.name(side.other))
        }
        jobs: list[Callable[[], Awaitable[None]]] = []
        if foreign := foreign_spans.hinted(
            text, self._languages[side], self._languages[side.other], counterpart, self._link.syntax
        ):
            if cursor is not None:
                jobs.append(partial(self._unmixed, foreign))
        else:
            if before and link.changed(side.other):
                self.rows[1] = Row("Changed", summary(before, counterpart))
            at = 0 if cursor is None else self._pair.text_offset(link, side, cursor)
            if counterpart and text and at is not None:
                jobs.append(partial(self._marked, at))
            if quick_fixes.stale_side(link) is not None:
                jobs.append(self._proposed)
            jobs.append(partial(self._translated, Side.TARGET))
            if side is Side.TARGET and self._has_way_back():
                jobs.append(partial(self._translated, Side.SOURCE))
        if not open_pair.settings.models_on:
            jobs = []
        if cursor is not None:
            jobs = [self._terms, self._matches, *jobs]
        self.jobs = [partial(_quietly, job) for job in jobs]

    def load_way_back(self) -> None:
        """Loads the model for the back translation at the first hover on a target, without making that hover wait."""
        if self._side is Side.TARGET and self._load and not self._has_way_back():
            self._ls.latest.restart("way back", partial(self._translated, Side.SOURCE))

    def _has_way_back(self) -> bool:
        model = self._ls.model(self._open_pair, Side.SOURCE, load=False)
        return bool(model and model.name)

    def _ask(self, into: Side) -> Ask:
        return self._ls.lazy_asker(self._open_pair, into, self._priority, load=self._load)

    async def _terms(self) -> None:
        glossary = await self._ls.memory.glossary(self._open_pair)
        terms = dict.fromkeys(x for found in glossary.in_source(self._link.texts[Side.SOURCE]) for x in found.terms)
        for place, term in zip(range(_TERMS, _MATCHES), terms, strict=False):
            label = {Rule.USE: "Term", Rule.KEEP: "Do not translate", Rule.FORBIDDEN: "Forbidden"}[term.rule]
            text = term.source if term.rule is Rule.KEEP else f"{term.source} → {term.target}"
            self.rows[place] = Row(label, f"{text} ({term.note})" if term.note else text)

    async def _matches(self) -> None:
        """Shows the memory's matches as they are stored, and then with the best one repaired."""
        known = await memory_offers.found(self._ls, self._open_pair, self._link, Side.TARGET)
        self._show([*map(memory_matches.Offer, known)])
        if memory_matches.wants_translation(self._link):
            self._show(await memory_offers.offers(self._ls, self._open_pair, self._link, Side.TARGET, known, _REPAIR_S))

    def _show(self, offers: list[memory_matches.Offer]) -> None:
        for at, offer in enumerate(offers):
            place, match = _MATCHES + 2 * at, offer.match
            changed = translated_spans(match.target, offer.text) if offer.repaired else ()
            self.rows[place] = Row(f"Memory {offer.score}", offer.text, changed, origins.named(match))
            if match.score < 100:
                self.rows[place + 1] = Row(
                    "Made for", match.source, translated_spans(self._link.texts[0], match.source)
                )

    async def _unmixed(self, foreign: list[foreign_spans.Span]) -> None:
        written, counterpart = self._link.texts[self._side], self._link.texts[self._side.other]
        asker = partial(self._ls.lazy_asker, self._open_pair, priority=Priority.ASKED)
        async for found in mixed_sentences.versions(self._pair, self._link, self._side, foreign, asker):
            for place, text, side in ((-2, found.own, self._side), (-1, found.other, self._side.other)):
                self.rows[place] = Row(self._languages[side], text, translated_spans(written, text))
            if counterpart in ("", found.other):
                self.rows.pop(0, None)

    async def _marked(self, at: int) -> None:
        """Marks the words of the counterpart that go with the word under the cursor."""
        text, counterpart = self._link.texts[self._side], self._link.texts[self._side.other]
        standins = StandIns(text, counterpart, syntax=self._link.syntax)
        source, target = (standins.mask(each).plain for each in self._link.texts)
        plain, other = (source, target)[self._side], (source, target)[self._side.other]
        at = masked_offset(text, plain, at)
        # One task about all words of the source serves each word of both sides, and needs no second model.
        words = tuple(m.span() for m in UNIT.finditer(source) if m[0].isalnum())
        if self._side is Side.SOURCE and not _is_worth_preparing(self._link):
            words = tuple((start, end) for start, end in words if start <= at < end)
        if not words or not target.strip():
            return
        places = list(zip(words, await self._ask(Side.TARGET)(Locate(source, target, words)), strict=True))
        if self._side is Side.SOURCE:
            spans = [place for (start, end), place in places if start <= at < end]
        else:
            spans = [word for word, (start, end) in places if start <= at < end]
        marks = [(masked_offset(other, counterpart, a), masked_offset(other, counterpart, b)) for a, b in spans]
        self.rows[0] = Row(
            self.rows[0].label,
            counterpart,
            [(min(marks)[0], max(marks)[1])] if len(marks) < 4 and marks else (),
            self.rows[0].file,
        )

    async def _proposed(self) -> None:
        offered = quick_fixes.fixes(self._link)
        side = next(fix.side for fix in offered if fix.action is quick_fixes.Action.RESYNC)
        for fix in (await quick_fixes.with_resync(self._pair, self._link, offered, self._ask(side)))[:1]:
            if fix.preferred and fix.text:
                self.rows[2] = Row(
                    f"Proposed ({self._languages[side]})", fix.text, translated_spans(self._link.texts[side], fix.text)
                )

    async def _translated(self, into: Side) -> None:
        if sentences := [segment.text for segment in self._link.segments[into.other] if segment.text]:
            label = "Model" if into is Side.TARGET else "Back"
            text = await translation(sentences, self._ask(into), quick=True, syntax=self._link.syntax)
            self.rows[4 - into] = Row(f"{label} ({self._languages[into]})", text)


async def _quietly(job: Callable[[], Awaitable[None]]) -> None:
    try:
        await job()
    except CannotAnswer as error:
        logging.getLogger(__name__).info("A row of the hover is left out. %s", error)

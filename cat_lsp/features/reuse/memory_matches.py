"""What the memory and the glossary offer for a segment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.link_status import is_marked
from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.features.completion.words import CompletionContext
from cat_lsp.features.resync.smallest_edit import resync
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.inference.ask import Ask
from cat_lsp.memory.terms.glossary import Glossary, Term
from cat_lsp.memory.translations import origins
from cat_lsp.memory.translations.database import LEAST, MemoryMatch
from cat_lsp.project.git_history import former_sources
from cat_text.letters import untyped

_UNTRANSLATED = (State.MISSING, State.SOURCE_ADDED, State.COPY, State.TARGET_DELETED)


@dataclass(frozen=True)
class Offer:
    """A translation from the memory, as it is offered for one segment."""

    match: MemoryMatch
    repaired: str | None = None  # a fuzzy match's target, brought in step with the segment's source

    @property
    def text(self) -> str:
        return self.repaired or self.match.target

    @property
    def fits(self) -> bool:
        """Whether it translates this segment's source, and not only one like it."""
        return self.match.score == 100 or self.repaired is not None

    @property
    def score(self) -> str:
        return f"{self.match.score}%" if self.repaired is None else f"{self.match.score}%, repaired"

    @property
    def label(self) -> str:
        return f"{self.score} · {origins.named(self.match)}"


async def repaired(match: MemoryMatch, sentences: list[str], document: Document, ask: Ask) -> Offer:
    """Resyncs a fuzzy match with the segment's source, as if it were its baseline. Raises `CannotAnswer`."""
    return Offer(match, (await resync(match.source, sentences, match.target, document, ask))[0])


def wants_translation(link: Link) -> bool:
    """Tells whether a link has no translation, or one whose old source is not known."""
    return (link.state in _UNTRANSLATED and link.has_prose) or former_sources.is_unknown(link)


def is_written(link: Link) -> bool:
    """Whether it has a whole translation, saved or not."""
    whole = link.drafting is None or not baseline_rules.is_half_written(link, link.drafting)
    return (
        link.state is State.IN_STEP and all(link.texts) and link.has_prose and whole and not message_keys.is_fuzzy(link)
    )


def recent(pair: Pair, text: str, origin: str) -> list[MemoryMatch]:
    """Finds matches among the translations that were just written, which the memory lacks until they are saved."""
    scored = ((x, fuzz.ratio(text, x.texts[0], score_cutoff=LEAST)) for x in pair.where(_is_seen))
    found = [(link, score) for link, score in scored if score and is_written(link) and not link.needs_review]
    return [
        MemoryMatch(*x.texts, (origin,), 100 if same(text, x.texts[0]) else min(int(score), 99)) for x, score in found
    ]


def _is_seen(link: Link) -> bool:
    return link.recorded.earlier is not None


def others(found: Iterable[MemoryMatch], link: Link, side: Side, origin: str) -> list[MemoryMatch]:
    """Lists the matches best first and each wording once, without what the link itself has or had."""
    own = [link.texts[side], *(baseline.texts[side] for baseline in link.recorded.history())]
    wordings: dict[str, MemoryMatch] = {}
    for match in sorted(found, key=lambda match: -match.score):
        if match.origins != (origin,) or not any(same(match.target, text) for text in own):
            wordings.setdefault(match.target, match)
    return list(wordings.values())


def identical(pair: Pair, link: Link) -> list[Link]:
    """Finds the links with the same source that have no finished translation. A plural form is like no other."""

    def form(each: Link) -> list[str]:
        return [m.plural_form for m in messages_of(each.segments[Side.SOURCE]) if m.plural_form]

    waiting = (x for x in pair.where(is_marked) if x.state is not State.IN_STEP and x is not link)
    alike = (x for x in waiting if same(x.texts[0], link.texts[0]) and form(x) == form(link))
    return [x for x in alike if wants_translation(x) or x.state is State.SOURCE_CHANGED]


def completions(asked: CompletionContext, offers: Sequence[Offer]) -> dict[str, Offer]:
    """Lists the rest of each translation that starts as the segment does, from the typed letters on."""
    (left, right), found = asked.around, dict[str, Offer]()
    for offer in () if right else offers:
        rest = offer.text[len(left) :]
        if offer.text.startswith(left) and _goes_on(asked.task.typed, rest):
            found.setdefault(rest, offer)
    return found


def term_completions(asked: CompletionContext, glossary: Glossary) -> dict[str, Term]:
    """Lists the terms that may be written at the cursor.

    Before a letter is typed, those are only the ones that the segment lacks.
    """
    task, starts = asked.task, not asked.task.left.strip() and asked.task.source[:1].isupper()
    places = glossary.in_source(task.source) if task.typed else glossary.unfollowed(task.source, " ".join(asked.around))
    found = {}
    for term in (term for place in places for term in place.wanted):
        words = term.target.split(" ")
        begun = (i for i in range(1, len(words)) if task.left.lower().endswith(" ".join(words[:i]).lower() + " "))
        text = " ".join(words[max(begun, default=0) :])
        text = text[0].upper() + text[1:] if starts and text.islower() else text
        if _goes_on(task.typed, text) and task.fits(text):
            found[text] = term
    return found


def _goes_on(typed: str, text: str) -> bool:
    return text.strip() != "" and text != typed and untyped(typed, text) == ""

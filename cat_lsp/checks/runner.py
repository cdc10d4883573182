"""Runs the checks on the finished translations of a pair, and leaves out what is the project's habit."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Basis, Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.checks import markdown_faults, markup_faults, number_faults, wording_faults
from cat_lsp.checks.drift import Finding, Severity
from cat_lsp.checks.fault import Fault
from cat_lsp.formats.messages.file_edits import messages_of, with_outer_breaks
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.text.positions import Replacement, replaced
from cat_lsp.text.spliced_sequences import exchanged
from cat_lsp.text.words import canonical, gap_between, shortened
from cat_text.letters import WORD

SEVERITIES = {
    "placeholder": Severity.WARNING,
    "tag": Severity.WARNING,
    "link": Severity.WARNING,
    "code-span": Severity.WARNING,
    "number": Severity.WARNING,
    "term": Severity.WARNING,
    "pinyin": Severity.WARNING,
    "source-text": Severity.INFORMATION,
    "inconsistent": Severity.INFORMATION,
}
LONGEST = 5000  # characters of a segment that is checked
HABIT = 2  # times that a project makes one kind of difference before it counts as meant
_NEARBY = 2  # links on each side, to which a translator may have moved something


@dataclass(frozen=True)
class Flaw:
    link: Link
    finding: Finding  # in the target
    corrected: str | None  # what the link's target should read, where that is certain
    habit: str = ""  # the kind of difference, which the project's other files may yet show to be meant

    @property
    def dismissal(self) -> Decision:
        """It holds for as long as the segment's texts stay."""
        return Decision.dismissing(self.finding.code, self.link.texts)


class Checker:
    """Remembers what it found in each link, so that after a key only that link is checked again."""

    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self._lock = threading.Lock()
        self._links: tuple[Link, ...] = ()  # of the last pair, which all the rest is about
        self._faults: dict[Link, list[Fault]] = {}
        self._habits = Counter[str]()
        self._alike: dict[str, dict[Link, None]] = {}  # the links that should read the same, by their source
        self._unlike: dict[str, list[tuple[Link, Fault]]] = {}  # those of them that do not
        self._last: tuple[Pair, set[str], list[Flaw]] | None = None  # with the habits that it was checked under

    def habits(self, pair: Pair) -> Counter[str]:
        """How often the pair makes each kind of difference that may be meant."""
        with self._lock:
            self._follow(pair)
            return self._habits.copy()

    def flaws(
        self,
        pair: Pair,
        *,
        off: Collection[str] = (),
        dismissed: Collection[Decision] = (),
        elsewhere: Counter[str] | None = None,
    ) -> list[Flaw]:
        """`off` has codes, `dismissed` has dismissals, and `elsewhere` the habits of the project's other files."""
        with self._lock:
            self._follow(pair)
            habits = {habit for habit, count in (self._habits + (elsewhere or Counter())).items() if count >= HABIT}
            if not self._last or self._last[:2] != (pair, habits):
                self._last = pair, habits, self._flaws(pair, habits)
            flaws = self._last[2]
        kept = (flaw for flaw in flaws if flaw.finding.code not in off and flaw.dismissal not in dismissed)
        return sorted(kept, key=lambda flaw: flaw.finding.span)

    def _flaws(self, pair: Pair, habits: set[str]) -> list[Flaw]:
        found = [(x, f) for x in pair.lookup.sorted(self._faults) for f in self._faults[x] if f.habit not in habits]
        found = [(link, fault) for link, fault in found if not _made_up_for(fault, pair, pair.index[link])]
        flaws = [_flaw(pair, *each) for each in chain(found, *self._unlike.values())]
        return flaws + [
            Flaw(owner, x, None) for x in markdown_faults.check(pair) if (owner := pair.at(Side.TARGET, x.span[0]))
        ]

    def _follow(self, pair: Pair) -> None:
        gone, come = ([*filter(_is_checked, links)] for links in exchanged(self._links, pair.links))
        found, sources = {link: list(faults(link, self.glossary)) for link in come}, set()
        self._habits.subtract(fault.habit for link in gone for fault in self._faults.pop(link, ()) if fault.habit)
        self._habits.update(fault.habit for link in come for fault in found[link] if fault.habit)
        self._faults |= {link: own for link, own in found.items() if own}
        self._links, self._habits = pair.links, +self._habits
        for link in (*gone, *come):
            if source := _sameness(link):
                sources.add(source)
                if link in found:
                    self._alike.setdefault(source, {})[link] = None
                else:
                    del self._alike[source][link]
        for source in {*sources, *self._unlike}:  # their order decides which wording is followed
            links = self._alike[source] or self._alike.pop(source)
            if unlike := len(links) > 1 and list(_inconsistent(pair.lookup.sorted(links))):
                self._unlike[source] = unlike
            else:
                self._unlike.pop(source, None)


def _is_checked(link: Link) -> bool:
    return is_finished(link) and max(map(len, link.texts)) <= LONGEST


def is_finished(link: Link) -> bool:
    """Whether it is a translation to rely on: what the checks read, and what goes into the memory."""
    if (
        link.state is not State.IN_STEP
        or link.drafting is not None
        or not all(link.texts)
        or message_keys.is_fuzzy(link)
    ):
        return False
    return not link.segments[0][0].block.is_opaque and not any(m.broken for m in messages_of(link.segments[1]))


def faults(link: Link, glossary: Glossary) -> Iterator[Fault]:
    source, target = link.texts
    originals, messages = map(messages_of, link.segments)
    form = messages[0].key[-1] if messages else ""
    yield from markup_faults.faults(source, target, originals[0].raw if form.startswith("msgstr[") else "")
    yield from number_faults.faults(source, target)
    if not _is_confirmed_copy(link):
        yield from wording_faults.term_faults(source, target, glossary)
        yield from wording_faults.untranslated([s.text for s in link.segments[0]], target, glossary.direction.source)
    yield from wording_faults.leftover_pinyin(source, target, glossary.direction.target)
    if form.startswith("msgstr") and with_outer_breaks(messages[0].value, originals[0].value) != messages[0].value:
        message = "gettext needs this to start and end with \\n exactly where its source does."
        yield Fault("placeholder", message, fix=Replacement(0, 0, ""))


def _is_confirmed_copy(link: Link) -> bool:
    """Whether a person said that it stays in the source's language, so that its wording is no fault."""
    return link.baseline.basis is Basis.CONFIRMED and same(*link.texts)


def _sameness(link: Link) -> str:
    """A word or two may mean several things, and a context or a plural form asks for its own wording."""
    if _is_confirmed_copy(link):
        return ""
    messages = messages_of(link.segments[0])
    if len(WORD.findall(link.texts[0])) < 3 or (messages and messages[0].key[-1].startswith("msgstr")):
        return ""
    return f"{link.kind.rstrip('123456')} {canonical(link.texts[0])}"


def _inconsistent(links: list[Link]) -> Iterator[tuple[Link, Fault]]:
    """The commonest wording, or else the first, is the one to follow."""
    wordings = ["".join(WORD.findall(link.texts[1].lower())) for link in links]
    usual = Counter(wordings).most_common(1)[0][0]
    model = links[wordings.index(usual)].texts[1]
    for link, wording in zip(links, wordings, strict=True):
        if wording != usual:
            message = f"The same source is translated elsewhere as: {shortened(model)}"
            yield link, Fault("inconsistent", message, fix=Replacement(0, len(link.texts[1]), model))


def _made_up_for(fault: Fault, pair: Pair, at: int) -> bool:
    """In running text, a sentence nearby may have what this one lacks, beyond what its own source asks for."""
    if pair.documents[Side.TARGET].format in ("po", "xliff", "xliff-keys", "json"):
        return False

    def has(link: Link, side: Side, name: str) -> bool:
        text = link.texts[side]
        if fault.code == "term":
            return side is Side.TARGET and name.lower() in text.lower()
        return name in (
            number_faults.numbers(text) if fault.code == "number" else [i.name for i in markup_faults.items(text)]
        )

    nearby = [*pair.links[max(at - _NEARBY, 0) : at], *pair.links[at + 1 : at + 1 + _NEARBY]]
    if fault.code == "term":
        nearby = [link for link in nearby if not link.segments[0] or link.kind == "message"]
    return any(
        name and has(link, side, name) and not has(link, side.other, name)
        for name, side in ((fault.lacks, Side.TARGET), (fault.adds, Side.SOURCE))
        for link in nearby
    )


def _flaw(pair: Pair, link: Link, fault: Fault) -> Flaw:
    span = pair.place(link, Side.TARGET)
    if fault.span:
        span = _offset(pair, link, fault.span[0], end=False), _offset(pair, link, fault.span[1], end=True)
    finding = Finding(fault.code, SEVERITIES[fault.code], fault.message, span, pair.place(link, Side.SOURCE), link=link)
    return Flaw(link, finding, replaced(link.texts[Side.TARGET], [fault.fix]) if fault.fix else None, fault.habit)


def _offset(pair: Pair, link: Link, at: int, *, end: bool) -> int:
    """From the target's text to its document."""
    for segment in link.segments[Side.TARGET]:
        if at < len(segment.text) + end:
            break
        at -= len(segment.text) + len(gap_between(segment.text, "x"))
    start = pair.documents[Side.TARGET].start_of(segment.block)
    return start + segment.block.raw_offset(segment.start + max(at, 0), end=end)

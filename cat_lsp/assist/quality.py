"""Runs the checks on the finished translations of a pair, and leaves out what is the project's habit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from cat_lsp.assist import checks, markup_check, number_check, wording_checks
from cat_lsp.assist.faults import Fault
from cat_lsp.assist.findings import Finding, Severity
from cat_lsp.bitext import keyed
from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.catalog_writing import messages_of, with_outer_breaks
from cat_lsp.memory.terms import Glossary
from cat_lsp.text.positions import Replacement, replaced
from cat_lsp.text.words import canonical, gap_between, shortened
from cat_models.letters import WORD

SEVERITIES = {
    "placeholder": Severity.WARNING,
    "tag": Severity.WARNING,
    "link": Severity.WARNING,
    "code-span": Severity.WARNING,
    "number": Severity.WARNING,
    "term": Severity.WARNING,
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
        self._known: WeakKeyDictionary[Link, tuple[list[Fault], str] | None] = WeakKeyDictionary()

    def habits(self, pair: Pair) -> Counter[str]:
        """How often the pair makes each kind of difference that may be meant."""
        examined = filter(None, map(self._examined, pair.links))
        return Counter(fault.habit for found, _ in examined for fault in found if fault.habit)

    def flaws(
        self,
        pair: Pair,
        *,
        off: Collection[str] = (),
        dismissed: Collection[Decision] = (),
        elsewhere: Counter[str] | None = None,
    ) -> list[Flaw]:
        """`off` has codes, `dismissed` has dismissals, and `elsewhere` the habits of the project's other files."""
        habits = {habit for habit, count in (self.habits(pair) + (elsewhere or Counter())).items() if count >= HABIT}
        found, by_source = [], defaultdict[str, list[Link]](list)
        for at, link in enumerate(pair.links):
            if known := self._examined(link):
                by_source[known[1]].append(link)
                found += [(link, f) for f in known[0] if f.habit not in habits and not _made_up_for(f, pair, at)]
        found += [x for source, links in by_source.items() if source and len(links) > 1 for x in _inconsistent(links)]
        flaws = [_flaw(pair, link, fault) for link, fault in found]
        flaws += [Flaw(owner, x, None) for x in checks.check(pair) if (owner := pair.at(Side.TARGET, x.span[0]))]
        kept = (flaw for flaw in flaws if flaw.finding.code not in off and flaw.dismissal not in dismissed)
        return sorted(kept, key=lambda flaw: flaw.finding.span)

    def _examined(self, link: Link) -> tuple[list[Fault], str] | None:
        """Its faults, and what it shares with links that should read the same."""
        if link in self._known:
            return self._known[link]
        known = None
        if is_finished(link) and max(map(len, link.texts)) <= LONGEST:
            known = list(faults(link, self.glossary)), _sameness(link)
        self._known[link] = known
        return known


def is_finished(link: Link) -> bool:
    """Whether it is a translation to rely on: what the checks read, and what goes into the memory."""
    if link.state is not State.IN_STEP or link.drafting is not None or not all(link.texts) or keyed.is_fuzzy(link):
        return False
    return not link.segments[0][0].block.is_opaque and not any(m.broken for m in messages_of(link.segments[1]))


def faults(link: Link, glossary: Glossary) -> Iterator[Fault]:
    source, target = link.texts
    originals, messages = map(messages_of, link.segments)
    form = messages[0].key[-1] if messages else ""
    yield from markup_check.faults(source, target, originals[0].raw if form.startswith("msgstr[") else "")
    yield from number_check.faults(source, target)
    yield from wording_checks.term_faults(source, target, glossary)
    yield from wording_checks.untranslated([s.text for s in link.segments[0]], target, glossary.direction.source)
    if form.startswith("msgstr") and with_outer_breaks(messages[0].value, originals[0].value) != messages[0].value:
        message = "gettext needs this to start and end with \\n exactly where its source does."
        yield Fault("placeholder", message, fix=Replacement(0, 0, ""))


def _sameness(link: Link) -> str:
    """A word or two may mean several things, and a context or a plural form asks for its own wording."""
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
            number_check.numbers(text) if fault.code == "number" else [i.name for i in markup_check.items(text)]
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

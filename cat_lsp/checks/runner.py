"""Runs the registered checks on the finished translations of a pair, and leaves out what is the project's habit."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.link_status import is_confirmed_copy, is_finished
from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks import registry
from cat_lsp.checks.check import LONGEST, Check, Fault, GroupCheck, PageCheck, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import CheckFinding
from cat_lsp.formats.format import Linking
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.text.positions import replaced
from cat_lsp.text.spliced_sequences import exchanged
from cat_lsp.text.words import gap_between

HABIT = 2  # times that a project makes one kind of difference before it counts as meant
_NEARBY = 2  # links on each side, to which a translator may have moved something


class Checker:
    """Checks the successive snapshots of one pair. After a key, only the link that changed is checked again."""

    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self._segment_checks = registry.of_kind(SegmentCheck)
        self._groups = [_Groups(check) for check in registry.of_kind(GroupCheck)]
        self._lock = threading.Lock()
        self._links: tuple[Link, ...] = ()  # of the last pair, which all the rest is about
        self._faults: dict[Link, list[tuple[SegmentCheck, Fault]]] = {}
        self._habits = Counter[str]()
        self._last: tuple[Pair, set[str], list[CheckFinding]] | None = None  # with the habits it was checked under

    def habits(self, pair: Pair) -> Counter[str]:
        """Counts how often the pair makes each kind of difference that may be meant."""
        with self._lock:
            self._follow(pair)
            return self._habits.copy()

    def findings(
        self,
        pair: Pair,
        *,
        off: Collection[str] = (),
        dismissed: Collection[Decision] = (),
        elsewhere: Counter[str] | None = None,
    ) -> list[CheckFinding]:
        """Lists what the checks find in the target, in its order.

        `off` has the codes to leave out, and `elsewhere` the habits of the project's other files.
        """
        with self._lock:
            self._follow(pair)
            habits = {habit for habit, count in (self._habits + (elsewhere or Counter())).items() if count >= HABIT}
            if not self._last or self._last[:2] != (pair, habits):
                self._last = pair, habits, list(self._all_findings(pair, habits))
            findings = self._last[2]
        kept = (finding for finding in findings if finding.code not in off and finding.dismissal not in dismissed)
        return sorted(kept, key=lambda finding: finding.span)

    def _all_findings(self, pair: Pair, habits: set[str]) -> Iterator[CheckFinding]:
        for link in pair.lookup.sorted(self._faults):
            for check, fault in self._faults[link]:
                if fault.habit not in habits and not _moved_nearby(check, fault, pair, pair.index[link]):
                    yield _segment_finding(pair, link, check, fault)
        for groups in self._groups:
            yield from groups.findings(pair)
        yield from page_findings(pair)

    def _follow(self, pair: Pair) -> None:
        gone, come = ([*filter(_is_checked, links)] for links in exchanged(self._links, pair.links))
        found = {link: self._faults_of(link) for link in come}
        self._habits.subtract(fault.habit for link in gone for _, fault in self._faults.pop(link, ()) if fault.habit)
        self._habits.update(fault.habit for link in come for _, fault in found[link] if fault.habit)
        self._faults |= {link: own for link, own in found.items() if own}
        self._links, self._habits = pair.links, +self._habits
        for groups in self._groups:
            groups.follow(pair, gone, come)

    def _faults_of(self, link: Link) -> list[tuple[SegmentCheck, Fault]]:
        context = _context(link, self.glossary)
        return [(check, fault) for check in self._segment_checks for fault in check.find(context)]


class _Groups:
    """The links that one `GroupCheck` compares, and the faults that it found among them."""

    def __init__(self, check: GroupCheck) -> None:
        self._check = check
        self._members: dict[str, dict[Link, None]] = {}
        self._faults: dict[str, list[Fault]] = {}

    def follow(self, pair: Pair, gone: list[Link], come: list[Link]) -> None:
        changed = set()
        for link in gone:
            if group := self._check.group_of(link):
                del self._members[group][link]
                changed.add(group)
        for link in come:
            if group := self._check.group_of(link):
                self._members.setdefault(group, {})[link] = None
                changed.add(group)
        for group in {*changed, *self._faults}:  # a move alone may change which member is at fault
            links = self._members[group]
            if not links:
                del self._members[group]
            if len(links) > 1 and (faults := list(self._check.find(pair.lookup.sorted(links)))):
                self._faults[group] = faults
            else:
                self._faults.pop(group, None)

    def findings(self, pair: Pair) -> Iterator[CheckFinding]:
        for faults in self._faults.values():
            for fault in faults:
                assert fault.link
                yield _segment_finding(pair, fault.link, self._check, fault)


def page_findings(pair: Pair) -> list[CheckFinding]:
    """Runs the checks that read the whole target."""
    findings = []
    for check in registry.of_kind(PageCheck):
        for fault in check.find(pair):
            assert fault.span
            if owner := pair.at(Side.TARGET, fault.span[0]):
                remedy = (fault.fix_title, fault.fix) if fault.fix else None
                findings.append(
                    CheckFinding(check.code, check.severity, fault.message, fault.span, remedy=remedy, owner=owner)
                )
    return findings


def _is_checked(link: Link) -> bool:
    return is_finished(link) and max(map(len, link.texts)) <= LONGEST


def _context(link: Link, glossary: Glossary) -> SegmentContext:
    originals, messages = map(messages_of, link.segments)
    message = messages[0] if messages else None
    return SegmentContext(
        *link.texts,
        glossary,
        source_sentences=[segment.text for segment in link.segments[Side.SOURCE]],
        is_confirmed_copy=is_confirmed_copy(link),
        plural_sources=originals[0].raw if message and message.plural_form else "",
        gettext_values=(originals[0].value, message.value) if message and message.KEEPS_OUTER_BREAKS else None,
        syntax=link.syntax,
    )


def _moved_nearby(check: SegmentCheck, fault: Fault, pair: Pair, at: int) -> bool:
    """In running text, a sentence nearby may have what this one lacks, beyond what its own source asks for."""
    if not check.holds or pair.documents[Side.TARGET].rules.linking is Linking.KEY:
        return False
    nearby = [*pair.links[max(at - _NEARBY, 0) : at], *pair.links[at + 1 : at + 1 + _NEARBY]]
    return any(
        name and check.holds(link, side, name) and not check.holds(link, side.other, name)
        for name, side in ((fault.lacks, Side.TARGET), (fault.adds, Side.SOURCE))
        for link in nearby
    )


def _segment_finding(pair: Pair, link: Link, check: Check, fault: Fault) -> CheckFinding:
    span = pair.place(link, Side.TARGET)
    if fault.span:
        span = _offset(pair, link, fault.span[0], end=False), _offset(pair, link, fault.span[1], end=True)
    return CheckFinding(
        check.code,
        check.severity,
        fault.message,
        span,
        related=pair.place(link, Side.SOURCE),
        link=link,
        owner=link,
        corrected=replaced(link.texts[Side.TARGET], [fault.fix]) if fault.fix else None,
        habit=fault.habit,
    )


def _offset(pair: Pair, link: Link, at: int, *, end: bool) -> int:
    """Turns an offset in the link's target into one in its document."""
    for segment in link.segments[Side.TARGET]:
        if at < len(segment.text) or (end and at == len(segment.text)):
            break
        at -= len(segment.text) + len(gap_between(segment.text, "x"))
    start = pair.documents[Side.TARGET].start_of(segment.block)
    return start + segment.block.raw_offset(segment.start + max(at, 0), end=end)

"""The work behind a document's marks, bound to snapshots so that a thread can do it."""

from collections import Counter
from collections.abc import Callable, Sequence

from cat_lsp.bitext.links import Side
from cat_lsp.checks import drift, hints
from cat_lsp.checks.runner import Flaw
from cat_lsp.server.state.open_pair import OpenPair

MOST = 1000  # in a document; warnings go first


def marking(session: OpenPair, side: Side) -> Callable[[], list[drift.Finding]]:
    """Drift, faults of syntax, and hints."""
    pair, settings, name, verdicts = session.pair, session.settings, session.name(side.other), dict(session.verdicts)

    def work() -> list[drift.Finding]:
        found = drift.drift(pair, side, name, MOST) + drift.syntax(pair.documents[side])
        found += hints.mixed(pair, side) if settings.models_on else []
        found += hints.mismatches(pair, verdicts) if side is Side.TARGET and verdicts else []
        return [finding for finding in found if finding.code not in settings.checks_off]

    return work


def checking(session: OpenPair, sessions: Sequence[OpenPair]) -> Callable[[], list[Flaw]]:
    """The other open pairs of its languages show what is the project's habit."""
    pair, checker, off = session.pair, session.checker, session.settings.checks_off
    dismissed = {*session.decisions, *(session.past.dismissals if session.past else ())}
    alike = [x for x in sessions if x is not session and x.pairing.languages == session.pairing.languages]
    others = [(other.checker, other.pair) for other in alike if other.checker]
    assert checker

    def work() -> list[Flaw]:
        habits = sum((theirs.habits(each) for theirs, each in others), Counter[str]())
        return checker.flaws(pair, off=off, dismissed=dismissed, elsewhere=habits)

    return work

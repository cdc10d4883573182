"""Works out the diagnostics of each document, and sends them to the editor."""

import asyncio
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.checks import drift, hints
from cat_lsp.checks.check import HintContext
from cat_lsp.checks.finding import CheckFinding, Finding
from cat_lsp.checks.runner import Checker
from cat_lsp.features.fixes import source_commit
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.tolerances import Tolerances
from cat_lsp.services import checking
from cat_lsp.services.checking import Scope

if TYPE_CHECKING:
    from cat_lsp.server.state.workbench import Workbench

T = TypeVar("T")
_MOST = 1000  # diagnostics in a document; warnings go first
_DELAY_S = 0.02  # lets the completion for the same key go first
_LARGE_DELAY_S = 0.3


class Publisher:
    """Publishes a document's diagnostics shortly after its last change. Large pairs are worked on in a thread."""

    def __init__(self, ls: "Workbench") -> None:
        self._ls = ls
        self.tolerances = Tolerances(ls, self._tolerances_changed)
        self._thread = ThreadPoolExecutor(1)
        self._published: dict[Path, str] = {}  # the URI under which a file has diagnostics

    def schedule(self, path: Path) -> None:
        """Publishes a file's diagnostics soon, in place of any that are still being worked out."""
        self._ls.latest.restart(path, partial(self._publish, path))

    async def check_findings(self, open_pair: OpenPair) -> list[CheckFinding]:
        """Gives what the checks find in the target as it is when this returns."""
        while True:
            glossary, pair = await self._ls.memory.glossary(open_pair), open_pair.pair
            checker = open_pair.notes.checker
            if not checker or checker.glossary is not glossary:
                checker = open_pair.notes.checker = Checker(glossary)
            found, own = await self._aside(self._checking(open_pair, checker))
            if not all(checking.is_tolerated(kind, own) for kind in own):
                self.tolerances.request(self._scope(open_pair))
            if open_pair.pair is pair:
                return found

    def stale_source_commits(self, open_pair: OpenPair) -> list[Finding]:
        """Finds front matter that records an older commit than the one that the page is in step with."""
        return source_commit.stale_stamp(open_pair.pair, open_pair.past.history, open_pair.settings)

    def diagnostic(self, open_pair: OpenPair, side: Side, finding: Finding) -> types.Diagnostic:
        related = finding.related and self._ls.location(open_pair, side.other, finding.related)
        return types.Diagnostic(
            self._ls.range(open_pair.pair.documents[side].lines, *finding.span),
            finding.message,
            types.DiagnosticSeverity(finding.severity),
            finding.code,
            source="cat-lsp",
            related_information=[types.DiagnosticRelatedInformation(related, "Its counterpart")] if related else None,
        )

    async def _publish(self, path: Path) -> None:
        ls = self._ls
        await asyncio.sleep(_LARGE_DELAY_S if any(x.is_large for x in ls.state.pairs_of(path)) else _DELAY_S)
        found = []
        for open_pair in ls.state.pairs_of(path):
            side = open_pair.side(path)
            found += [(open_pair, side, finding) for finding in await self._findings(open_pair, side)]
        found.sort(key=lambda item: item[2].severity)
        diagnostics = await self._aside(lambda: [self.diagnostic(*item) for item in found[:_MOST]])
        uri, old_uri, buffer = ls.uri(path), self._published.pop(path, None), ls.state.buffers.get(path)
        if old_uri and old_uri != uri:
            ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(old_uri, []))
        if diagnostics or old_uri or buffer:
            params = types.PublishDiagnosticsParams(uri, diagnostics, buffer.version if buffer else None)
            ls.text_document_publish_diagnostics(params)
        if diagnostics:
            self._published[path] = uri

    async def _findings(self, open_pair: OpenPair, side: Side) -> list[Finding]:
        if not open_pair.active:  # it shows the drift of its target, and no more
            if side is Side.SOURCE:
                return []
            return await self._aside(partial(drift.pending, open_pair.pair, open_pair.name(Side.SOURCE), _MOST))
        found = await self._aside(_marking(open_pair, side))
        if side is Side.TARGET:
            found += await self.check_findings(open_pair)
            found += self.stale_source_commits(open_pair)
        if history := open_pair.past.history:
            for problem in history.problems:
                self._ls.tell(problem)
        return found

    def _checking(self, open_pair: OpenPair, checker: Checker) -> Callable[[], tuple[list[CheckFinding], Counter[str]]]:
        """Binds the checks to snapshots, so that a thread can run them. An open pair counts as its buffers read."""
        pair, settings, scope = open_pair.pair, open_pair.settings, self._scope(open_pair)
        decisions, history = open_pair.store.decisions, open_pair.past.history
        others = {
            other.pairing.paths[Side.TARGET]: (other.notes.checker, other.pair)
            for other in self._ls.state.pairs.values()
            if other is not open_pair and other.notes.checker and self._scope(other) == scope
        }
        on_disk = self.tolerances.on_disk(scope, without=[open_pair.pairing.paths[Side.TARGET], *others])

        def work() -> tuple[list[CheckFinding], Counter[str]]:
            elsewhere = sum((theirs.habits(each) for theirs, each in others.values()), on_disk)
            return checking.check_findings(checker, pair, settings, decisions, history, elsewhere), checker.habits(pair)

        return work

    def _scope(self, open_pair: OpenPair) -> Scope:
        return Scope.of(open_pair.pairing, self._ls.memory.resources(open_pair))

    def _tolerances_changed(self, scope: Scope) -> None:
        for open_pair in self._ls.state.pairs.values():
            if open_pair.active and self._scope(open_pair) == scope:
                self.schedule(open_pair.pairing.paths[Side.TARGET])

    async def _aside(self, work: Callable[[], T]) -> T:
        if any(open_pair.is_large for open_pair in self._ls.state.pairs.values()):
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        return work()


def _marking(open_pair: OpenPair, side: Side) -> Callable[[], list[Finding]]:
    """Binds the search for drift, broken syntax and hints to a snapshot, so that a thread can run it."""
    pair, settings, name = open_pair.pair, open_pair.settings, open_pair.name(side.other)
    verdicts = dict(open_pair.notes.verdicts)

    def work() -> list[Finding]:
        found = drift.drift(pair, side, name, _MOST) + drift.syntax(pair.documents[side])
        found += hints.findings(HintContext(pair, side, settings.models_on, verdicts))
        return [finding for finding in found if finding.code not in settings.checks_off]

    return work

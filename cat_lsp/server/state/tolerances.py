"""Learns from a project's files which faults it tolerates, so that the editor agrees with `cat-lsp check`."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from cat_lsp.server.lsp_server import LspServer
from cat_lsp.services import project_process
from cat_lsp.services.checking import Scope
from cat_lsp.services.project_process import Differences, JobFailed


@dataclass(frozen=True)
class _Count:
    by_target: dict[Path, Differences] = field(default_factory=dict)
    total: Counter[str] = field(default_factory=Counter)


class Tolerances:
    """Holds how often the saved files of each scope make each kind of difference."""

    def __init__(self, server: LspServer, changed: Callable[[Scope], None]) -> None:
        self._server, self._changed = server, changed
        self._counts: dict[Scope, _Count] = {}
        self._asked: set[Scope] = set()  # since their files may last have changed
        self._counting = asyncio.Lock()

    def on_disk(self, scope: Scope, without: Iterable[Path]) -> Counter[str]:
        """Gives the counts that are known so far, `without` those of some targets."""
        count = self._counts.get(scope, _Count())
        own = (count.by_target[target].counts for target in without if target in count.by_target)
        return count.total - sum(own, Counter[str]())

    def request(self, scope: Scope) -> None:
        """Has a scope counted in the background, unless its counts are up to date."""
        if scope.root and scope not in self._asked:
            self._asked.add(scope)
            self._server.spawn(self._count(scope))

    def expire(self) -> None:
        """Notes that files may have changed. The old counts serve until new ones are requested and arrive."""
        self._asked.clear()

    async def _count(self, scope: Scope) -> None:
        async with self._counting:
            before = self._counts.get(scope, _Count())
            try:
                by_target = await project_process.count_differences(scope, before.by_target)
            except JobFailed as error:
                return self._server.tell(str(error), warning=True)
            if by_target != before.by_target:
                total = Counter[str]()
                for each in by_target.values():
                    total.update(each.counts)
                self._counts[scope] = _Count(by_target, total)
                self._changed(scope)

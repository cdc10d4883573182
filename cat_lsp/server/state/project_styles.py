"""Learns the vocabulary and the form of address of each locale from the open documents."""

import asyncio
from functools import partial

from cat_lsp.bitext.links import Side
from cat_lsp.features.translate.project_style import ProjectStyle
from cat_lsp.formats.blocks import Block
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.server.state.latest_tasks import LatestTasks
from cat_lsp.server.state.workspace import Workspace


class ProjectStyles:
    """Holds one `ProjectStyle` for each locale."""

    def __init__(self, workspace: Workspace, latest: LatestTasks) -> None:
        self._workspace, self._latest = workspace, latest
        self._by_locale: dict[str, ProjectStyle] = {}

    def of(self, locale: str, *, follow: bool) -> ProjectStyle:
        """Gives a locale's style, after taking in the latest edits if it is to `follow` them."""
        style = self._by_locale.setdefault(locale, ProjectStyle(locale))
        if follow and not self._latest.running((locale, ProjectStyle)):
            style.follow(self._blocks(locale))
        return style

    def read_anew(self, pairing: Pairing) -> None:
        """Learns the styles of a pair's locales again in a thread, as is needed when a large pair comes or goes."""
        for locale in [pairing.locales[Side.TARGET]] if pairing.is_one_file else pairing.locales:
            self._latest.restart((locale, ProjectStyle), partial(self._read, locale))

    async def _read(self, locale: str) -> None:
        style = ProjectStyle(locale)
        await asyncio.to_thread(style.follow, self._blocks(locale))
        self._by_locale[locale] = style

    def _blocks(self, locale: str) -> tuple[Block, ...]:
        sides = [(open_pair, side) for open_pair in self._workspace.pairs.values() for side in Side]
        return sum((x.pair.documents[side].blocks for x, side in sides if x.pairing.locales[side] == locale), ())

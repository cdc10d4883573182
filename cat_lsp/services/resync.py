"""Works out fixes from what a project has already, and only then from a model."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from cat_lsp.bitext.links import Link, Side, State, is_in
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.fixes import quick_fixes, replacements
from cat_lsp.features.fixes.batch import Batch, Progress
from cat_lsp.features.fixes.moved_sections import Destination
from cat_lsp.features.fixes.quick_fixes import Action, Fix
from cat_lsp.features.fixes.replacements import Heirloom
from cat_lsp.inference.ask import Ask
from cat_lsp.project.git_history import former_sources


@dataclass(frozen=True)
class Resolver:
    """Finds the text of a fix for one pair. Each function takes the side that is to be written."""

    remembered: Callable[[Sequence[str], Side], Awaitable[Mapping[str, str]]]  # the memory's exact matches, by text
    asker: Callable[[Side], Ask]  # holds its model to the glossary
    heirlooms: Sequence[Heirloom] = ()  # translations whose sources have moved here from other pages

    async def resolve(self, pair: Pair, link: Link, fix: Fix) -> Fix:
        """Gives the fix with its text.

        A new segment gets the translation that it had elsewhere in the pair, or on another page, or in the memory.
        """
        ask = self.asker(fix.side)
        if fix.action is Action.INSERT and fix.text is None and not replacements.heirloom_for(pair, link):
            if fix.side is Side.TARGET and (heirloom := replacements.nearest(link, self.heirlooms)):
                return await quick_fixes.inheriting(pair, link, heirloom, ask)
            for translation in (await self.remembered([link.texts[fix.side.other]], fix.side)).values():
                return quick_fixes.reusing(link, fix, translation)
        return await quick_fixes.resolve_fix(pair, link, fix, ask)

    async def resync_all(
        self, batch: Batch, destinations: Mapping[Link, Destination], progress: Progress = lambda *_: None
    ) -> None:
        """Adds every preferred fix to a batch. An orphan stays if its source went to a page that has yet to get it."""
        untranslated = batch.pair.where(is_in, State.MISSING, State.COPY) if self.heirlooms else []
        await batch.run(
            self.resolve,
            progress,
            moved=destinations,
            kept=[link for link, destination in destinations.items() if not destination.is_translated],
            arriving=[link for link in untranslated if replacements.nearest(link, self.heirlooms)],
        )

    async def former_sources(self, pair: Pair) -> Mapping[str, str]:
        """Asks the memory what the fuzzy translations were made for, where their file does not say."""
        targets = [link.baseline.texts[Side.TARGET] for link in pair.where(former_sources.is_unknown)]
        return await self.remembered(targets, Side.SOURCE)


def with_former_sources(pair: Pair, sources: Mapping[str, str]) -> Pair:
    """Gives fuzzy translations the baselines that `Resolver.former_sources` has found for them."""
    return former_sources.recalled(pair, lambda target: [sources.get(target, "")])

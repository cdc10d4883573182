"""Finds the pages of a project to which a source's vanished sentences have gone."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.squeezed_text import squeezed
from cat_lsp.features.fixes.replacements import Heirloom, key_of, nearest, vanished
from cat_lsp.formats.registry import are_linkable
from cat_lsp.project.baselines import local_store
from cat_lsp.project.files import disk
from cat_lsp.project.git_history import baselines_from_git, git
from cat_lsp.project.pairing.partners import Pairing, pairings
from cat_lsp.project.settings import Settings
from cat_lsp.text.languages import language_of

_TELLING = 30  # characters from which a page with no translation does not share them by chance
_UNTRANSLATED = (State.MISSING, State.SOURCE_ADDED, State.COPY)


@dataclass(frozen=True)
class Destination:
    """Says where an orphan's source stands now."""

    source: Path
    target: Path | None  # in the orphan's language
    is_translated: bool  # there, so that the orphan may go


class Pages:
    """Searches the documents of a project. They are read when a pair first has an orphan."""

    def __init__(self, root: Path, files: Callable[[Path], list[Path]]) -> None:
        self._root, self._list = root, files
        self._texts: dict[Path, str] = {}

    def destinations(
        self, pair: Pair, pairing: Pairing, settings: Settings, known: Mapping[Path, Pair]
    ) -> dict[Link, Destination]:
        """Finds the page to which the source of each orphan has moved.

        `known` has the pairs that are newer than their files, by target.
        """
        orphans = {link: squeezed(link.baseline.texts[Side.SOURCE]) for link in vanished(pair) if link.has_prose}
        parts = {part for text in orphans.values() for part in _thirds(text)}
        found: dict[Link, Destination] = {}
        for path in self._sources_like(pairing) if orphans and not pairing.is_one_file else ():
            page = self._squeezed(path)
            hits = [link for link, text in orphans.items() if text in page]
            if hits or any(part in page for part in parts):
                for link, destination in self._in_page(path, hits, list(orphans), pairing, settings, known):
                    if link not in found or found[link].is_translated:
                        found[link] = destination
        return found

    def _in_page(
        self,
        path: Path,
        hits: list[Link],
        orphans: list[Link],
        pairing: Pairing,
        settings: Settings,
        known: Mapping[Path, Pair],
    ) -> Iterator[tuple[Link, Destination]]:
        """The page has the sources of the `hits` word for word, and may have those of other orphans reworded."""
        found = pairings(path, settings, self._read, local_store.source_of)
        if any(other.paths[Side.TARGET] == path for other in found):
            return
        theirs = next((other for other in found if other.locales == pairing.locales), None)
        if not theirs:
            keys = [key_of(link).rpartition(".")[2] for link in hits if key_of(link)]
            end = pairing.rules.key_end
            has_keys = bool(end) and any(key + end in self._squeezed(path) for key in keys)
            if has_keys or sum(len(link.baseline.texts[Side.SOURCE]) for link in hits) >= _TELLING:
                yield from ((link, Destination(path, None, is_translated=False)) for link in hits)
            return
        target = theirs.paths[Side.TARGET]
        there, heirlooms = known.get(target) or self._opened(theirs, settings), {Heirloom.of(x): x for x in orphans}
        yield from ((link, Destination(path, target, is_translated=True)) for link in hits)
        for link in there.links:
            if link.state in _UNTRANSLATED and (heirloom := nearest(link, heirlooms)):
                yield heirlooms[heirloom], Destination(path, target, is_translated=False)

    def _opened(self, pairing: Pairing, settings: Settings) -> Pair:
        texts = self._read(pairing.paths[Side.SOURCE]), self._read(pairing.paths[Side.TARGET])
        with ExitStack() as stack:
            root = git.root_of(self._root)
            repository = stack.enter_context(git.Repository(root)) if root else None
            stored = local_store.load(*pairing.paths)
            history = baselines_from_git.past_of(pairing, settings, texts, repository)
            return history.pair(stored.links, stored.decisions) if stored else history.pair()

    def _sources_like(self, pairing: Pairing) -> Iterator[Path]:
        """The files in its format, without those whose path names a language that the source's does not."""
        source = pairing.paths[Side.SOURCE]
        own = {pairing.languages[Side.SOURCE], *_languages(source)}
        for path, languages in self._files.items():
            if path not in pairing.paths and are_linkable(path, source) and languages <= own:
                yield path

    @cached_property
    def _files(self) -> dict[Path, set[str]]:
        inside = (path for path in self._list(self._root) if not path.is_symlink())
        return {path: _languages(path.relative_to(self._root)) for path in inside}

    def _squeezed(self, path: Path) -> str:
        if path not in self._texts:
            self._texts[path] = squeezed(self._read(path))
        return self._texts[path]

    def _read(self, path: Path) -> str:
        """A file that cannot be read is named by `check`."""
        with suppress(disk.Unreadable):
            return disk.read(path) if disk.is_inside(path, self._root) else ""
        return ""


def notice(destinations: Mapping[Link, Destination], name: Callable[[Path], str]) -> str | None:
    """Tells the user why some orphans stay."""
    pages = dict.fromkeys(name(each.source) for each in destinations.values() if not each.is_translated)
    if not pages:
        return None
    return f"Text has moved to {', '.join(pages)}. Its translation stays here until that page has one."


def _thirds(text: str) -> list[str]:
    """Of a long sentence. A slight rewording leaves one of them whole."""
    size = len(text) // 3
    return [text[at * size : (at + 1) * size] for at in range(3)] if len(text) >= 1.5 * _TELLING else []


def _languages(path: Path) -> set[str]:
    """Those that its folders name. A file's own name, such as `fix-it.md`, is too often a word."""
    return {language for folder in path.parent.parts if (language := language_of(folder))}

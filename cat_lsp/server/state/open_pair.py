"""What the server holds for an open file, and for a pair that has one."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Link, Side, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.runner import Checker
from cat_lsp.features.reuse.memory_matches import Offer
from cat_lsp.memory.translations.database import MemoryMatch
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import Settings
from cat_lsp.text.positions import Lines, Replacement


@dataclass
class Buffer:
    uri: str
    version: int
    lines: Lines
    typed: tuple[int, int] | None = None  # the stretch that the last edits wrote, one after the other
    folders: set[Path] = field(default_factory=set)  # of its former partners, which git may bring back

    def apply(self, edits: list[Replacement]) -> None:
        """Each lies before those that came earlier."""
        edit = edits[-1]
        start, end = self.typed or (edit.start, edit.start)
        continues = start <= edit.start and self.lines.text[end : edit.start] in ("", " ")
        self.typed = start if continues else edit.start, edit.start + len(edit.text)
        self.lines = self.lines.with_edits(edits)


@dataclass(frozen=True)
class HistoryKey:
    """What a pair's past follows from, besides its texts."""

    head: str | None = None
    log: Path | None = None  # the folder in which git notes that the head has moved
    shared: str | None = None  # the pair's file in `.cat/`
    commit: str | None = None  # that the target records


@dataclass(eq=False)
class OpenPair:
    """A pair that has a side open."""

    pairing: Pairing
    settings: Settings
    pair: Pair
    stored: Pair | None = None  # what the store holds
    may_store: bool = True
    awake: bool = False  # the user has edited it or asked for something, or the project has settings
    on_disk: list[str] = field(default_factory=list)
    clean: Pair | None = None  # the last snapshot in which both sides read as their files did
    pulled: bool = False  # both files were written from outside, and a buffer has yet to be reloaded
    decisions: tuple[Decision, ...] = ()
    awaited: list[str] | None = None  # the texts that the last edit of ours leads to, until they arrive
    witnessed: Sequence[Link] = ()  # the links when the user last saved or decided; a checkout does not change them
    acted: bool = False  # the user has saved or decided since then
    saves: int = 0  # that its baselines have followed, in any editor; see `store.saves`
    is_borrowed: bool = False  # its baselines are another editor's, and its buffers may be older than the files
    origin: HistoryKey | None = None
    past: History | None = None
    verdicts: dict[Texts, float] = field(default_factory=dict)  # the model's, on links that are only assumed in step
    checker: Checker | None = None
    looked_up: tuple[Hashable, list[MemoryMatch]] | None = (
        None  # the memory's last answer, which each key asks for again
    )
    repaired: tuple[Hashable, Offer] | None = None  # the last fuzzy match, with all that its repair was made from
    is_one_of_many: bool = False  # its source has other targets
    proposed: tuple[str, str] | None = None  # the last whole sentence that was ghost text, after what it translates
    arrival: tuple[int, Side, str] | None = None  # the link that the loop last went to, its side and that side's text
    open_term: tuple[Side, str] | None = None  # words for the glossary whose counterpart is yet to be selected
    is_seen: bool = False  # the workbench has heard of it
    is_stocked: bool = False  # its terms and its memory have been asked for

    def side(self, path: Path) -> Side:
        """The cursor in a file that holds both sides belongs to the target."""
        return Side(path == self.pairing.paths[Side.TARGET])

    def name(self, side: Side) -> str:
        """As much of its path as tells it from the other side."""
        ours, theirs = self.pairing.paths[side], self.pairing.paths[side.other]
        if ours == theirs:
            return ours.name if side is Side.TARGET else "the source"
        if ours.name != theirs.name:
            return ours.name
        own = [part for part in ours.parent.parts if part not in theirs.parts] or [ours.parent.name]
        return f"{own[own[0] in ('i18n', 'lang') and len(own) > 1]}/{'…/' * (own[-1] != ours.parent.name)}{ours.name}"

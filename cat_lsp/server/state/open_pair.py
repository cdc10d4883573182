"""What the server holds for a pair that has a side open. docs/server-state.md has a table of its states."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from cat_lsp.bitext.links import Link, Side, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.project.git_history.baselines_from_git import History
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import Settings
from cat_lsp.server.state.feature_notes import FeatureNotes
from cat_lsp.services.history_changes import HistoryKey
from cat_lsp.services.pair_store import PairStore

_LARGE = 2000  # links of a pair whose diagnostics are worked out in a thread, once typing pauses
_LOCALE_FOLDERS = ("i18n", "lang")  # which hold a folder for each language, and so name none


class Activity(Enum):
    """Says how much work a pair is worth. It only ever moves on to the next value."""

    PASSIVE = "the user only reads it, so it shows its drift and loads nothing"
    ACTIVE = "the user has edited it or asked for something, or its project has settings"
    RESOURCES_LOADED = "it is active, and its glossaries and its memory have been asked for"


@dataclass
class FileState:
    """Relates a pair's buffers to its files."""

    on_disk: Texts
    clean: Pair | None = None  # the last snapshot in which both sides read as their files did
    reload_pending: bool = False  # both files were replaced from outside, and a buffer has yet to follow

    def saved(self, sides: Sequence[Side], text: str) -> None:
        """Notes that the editor wrote the file of these sides."""
        for side in sides:
            self.on_disk = side.put(text, self.on_disk)
        self.reload_pending = False

    def reread(self, texts: Texts, *, is_one_file: bool) -> list[Side]:
        """Takes in what the files hold now, and gives the sides that were written since the last look."""
        written = [side for side in Side if texts[side] != self.on_disk[side]]
        self.on_disk = texts
        if len(written) == len(Side) and not is_one_file:
            self.reload_pending = True
        return written

    def shown(self, texts: Texts, *, is_one_file: bool) -> Pair | None:
        """Takes in what the buffers show. If that completes a reload, it gives the snapshot from before it."""
        # Both buffers may show another branch, and then this one again, before the disk is looked at.
        if not is_one_file and all(texts[side] != self.on_disk[side] for side in Side):
            self.reload_pending = True
        if self.reload_pending and self.clean and texts == self.on_disk:
            self.reload_pending = False
            return self.clean
        return None

    def followed(self, pair: Pair) -> None:
        """Remembers a snapshot if it reads as the files do."""
        if pair_texts(pair) == self.on_disk:
            self.clean = pair

    def rebuilt(self, pair: Pair) -> None:
        """Takes a snapshot that was made from the files, after which no reload is left to wait for."""
        self.clean, self.reload_pending = pair, False


@dataclass
class UserActions:
    """Tells the baselines that the user stood behind from those that a checkout happened to leave."""

    links_at_last_user_action: Sequence[Link] = ()
    user_saved_or_decided: bool = False  # since then

    def acted(self) -> None:
        """Notes a save or a decision, which is then stored and shared."""
        self.user_saved_or_decided = True

    def settled(self, links: Sequence[Link]) -> None:
        """Takes these links for the user's own, if the user has acted since the last ones."""
        if self.user_saved_or_decided:
            self.links_at_last_user_action, self.user_saved_or_decided = links, False

    def acted_in_other_editor(self, links: Sequence[Link]) -> None:
        """Takes the links that another editor stored for the user's own."""
        self.links_at_last_user_action = links


@dataclass(frozen=True)
class HistoryState:
    """Holds what git and the team know about a pair. Both fields are empty until the first look has ended."""

    key: HistoryKey | None = None
    history: History | None = None


@dataclass(eq=False)
class OpenPair:
    """Holds a pair that has a side open: its newest snapshot, and the states that surround it."""

    pairing: Pairing
    settings: Settings
    pair: Pair
    files: FileState
    store: PairStore
    user: UserActions = field(default_factory=UserActions)
    past: HistoryState = field(default_factory=HistoryState)
    activity: Activity = Activity.PASSIVE
    awaited_texts: Texts | None = None  # that the server's last edit leads to, until they arrive
    is_one_of_many: bool = False  # its source has other targets
    notes: FeatureNotes = field(default_factory=FeatureNotes)

    @property
    def active(self) -> bool:
        return self.activity is not Activity.PASSIVE

    @property
    def is_large(self) -> bool:
        return len(self.pair.links) > _LARGE

    def activate(self) -> None:
        if self.activity is Activity.PASSIVE:
            self.activity = Activity.ACTIVE

    def note_resources_loaded(self) -> None:
        self.activity = Activity.RESOURCES_LOADED

    def reads_as(self, pair: Pair) -> bool:
        """Tells whether both documents still have the texts of an earlier snapshot."""
        return pair_texts(self.pair) == pair_texts(pair)

    def side(self, path: Path) -> Side:
        """Tells which side a file is. The cursor in a file that holds both belongs to the target."""
        return Side.TARGET if path == self.pairing.paths[Side.TARGET] else Side.SOURCE

    def name(self, side: Side) -> str:
        """Names a side by as much of its path as tells it from the other."""
        ours, theirs = self.pairing.paths[side], self.pairing.paths[side.other]
        if ours == theirs:
            return ours.name if side is Side.TARGET else "the source"
        if ours.name != theirs.name:
            return ours.name
        own = [part for part in ours.parent.parts if part not in theirs.parts] or [ours.parent.name]
        folder = own[1] if own[0] in _LOCALE_FOLDERS and len(own) > 1 else own[0]
        return f"{folder}/{ours.name}" if own[-1] == ours.parent.name else f"{folder}/…/{ours.name}"


def pair_texts(pair: Pair) -> Texts:
    """Gives the texts of both documents."""
    source, target = pair.documents
    return source.text, target.text

"""The commands that editors build their workflow on."""

from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from cat_lsp.project.files import disk
from cat_lsp.project.pairing import new_translation
from cat_lsp.project.settings import SettingsError
from cat_lsp.server import file_uris
from cat_lsp.server.actions import apply
from cat_lsp.server.actions.review import Review
from cat_lsp.server.handlers import navigation
from cat_lsp.server.handlers.live_sync import LiveSync
from cat_lsp.server.state.workbench import Workbench
from cat_lsp.server.suggestions import prefetch

Place = types.TextDocumentPositionParams


@dataclass(frozen=True)
class Beginning:
    """Holds the argument of `cat.newTranslation` and `cat.newPair`."""

    uri: str
    languages: str  # the new one, and the document's own where a guess would be wrong: "German", or "de from en"
    workspace: str | None = None  # the URI of the editor's folder, for a project with no git and no settings


def register(ls: Workbench) -> None:
    live, review = LiveSync(ls), Review(ls)

    @ls.command("cat.status")
    def status(*uris: Any) -> dict[str, Any]:
        """Gives the status of the document's pairs, or of all that are open."""
        return navigation.status(ls, navigation.pairs_named(ls, uris), live.is_on)

    @ls.command("cat.liveSync")
    def live_sync(*uris: Any) -> bool:
        """Switches live sync for the document's two-way pairs, or for all that are open."""
        return live.toggle(navigation.pairs_named(ls, uris))

    @ls.command("cat.cursor")
    def cursor(place: Place) -> list[types.Location]:
        """Tells where the cursor is, and gives the counterparts to highlight. It loads no model."""
        for open_pair, side in ls.located(place.text_document.uri):
            live.cursor_moved(open_pair, side, ls.offset(open_pair.pair.documents[side].lines, place.position))
        prefetch.on_cursor(ls, place.text_document.uri, place.position)
        return navigation.counterparts(ls, place)

    @ls.command("cat.next")
    def next_segment(place: Place) -> dict[str, Any] | None:
        return navigation.unfinished(ls, place, 1)

    @ls.command("cat.previous")
    def previous_segment(place: Place) -> dict[str, Any] | None:
        return navigation.unfinished(ls, place, -1)

    @ls.command("cat.proposeResync")
    async def propose_resync(target: str) -> dict[str, Any] | None:
        """Proposes a resync of the document's pair, or from a source of its first one."""
        for open_pair, _ in ls.located(target):
            return await ls.spawn(review.propose(open_pair))
        ls.tell("This file has no partner.", warning=True, once=False)
        return None

    @ls.command("cat.acceptResync")
    async def accept_resync(proposal: str) -> None:
        await apply.attempt(ls, review.accept(proposal))

    @ls.command("cat.newTranslation")
    def begin_translation(beginning: Beginning) -> str | None:
        return _begin(ls, beginning, two_way=False)

    @ls.command("cat.newPair")
    def begin_pair(beginning: Beginning) -> str | None:
        return _begin(ls, beginning, two_way=True)


def _begin(ls: Workbench, beginning: Beginning, *, two_way: bool) -> str | None:
    """Starts a translation, and gives the URI of its new, empty file."""
    new, _, own = (part.strip() for part in beginning.languages.partition(" from "))
    workspace = file_uris.path_of(beginning.workspace or ls.workspace.root_uri or "")
    try:
        if not beginning.uri.startswith("file:") or not (path := file_uris.path_of(beginning.uri)):
            raise new_translation.CannotStart("Save the document as a file first.")
        target = new_translation.start(
            path, new, ls.state.text_of, two_way=two_way, own_language=own, workspace=workspace, fence=ls.fence(path)
        )
    except (new_translation.CannotStart, SettingsError, disk.Unreadable, OSError) as error:
        ls.tell(f"No translation was started. {error}", warning=True, once=False)
        return None
    for each in list(ls.state.buffers):
        ls.state.pair_up(each)
    for open_pair in ls.state.pairs_of(target):
        ls.activate(open_pair)
    ls.watch()
    return target.as_uri()

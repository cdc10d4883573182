"""A place is a cursor in a paired buffer, with the question that it puts to a model."""

from dataclasses import dataclass

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.features.completion.words import CompletionContext, question
from cat_lsp.features.translate.project_style import ProjectStyle
from cat_lsp.inference.worker_client import Model
from cat_lsp.server import file_uris
from cat_lsp.server.state.open_pair import Buffer, OpenPair
from cat_lsp.server.state.workbench import Workbench


@dataclass(frozen=True)
class Place:
    buffer: Buffer
    cursor: int
    session: OpenPair
    side: Side
    asked: CompletionContext

    @property
    def locale(self) -> str:
        """The locale that is being written."""
        return self.session.pairing.locales[self.side]


def requested(ls: Workbench, uri: str, position: types.Position) -> Place | None:
    buffer = ls.project.buffers.get(path) if (path := file_uris.path_of(uri)) else None
    return in_buffer(ls, buffer, ls.offset(buffer.lines, position)) if buffer else None


def in_buffer(ls: Workbench, buffer: Buffer, cursor: int) -> Place | None:
    """The place in the first pair that has something to say, where a source has several."""
    typed_from = buffer.typed[0] if buffer.typed and buffer.typed[0] <= cursor <= buffer.typed[1] else None
    for session, side in ls.located(buffer.uri):
        if asked := question(session.pair, side, cursor, typed_from, pinyin=is_pinyin(ls, session)):
            return Place(buffer, cursor, session, side, asked)
    return None


def is_pinyin(ls: Workbench, session: OpenPair) -> bool:
    return not ls.input_method.in_use if session.settings.pinyin is None else session.settings.pinyin


def ready_model(ls: Workbench, place: Place, *, load: bool = True) -> Model | None:
    return model if (model := ls.model(place.session, place.side, load=load)) and model.name else None


def habits(ls: Workbench, place: Place) -> ProjectStyle:
    return ls.habits(place.locale, follow=not place.asked.task.typed[1:])  # once a word is enough


def related_texts(ls: Workbench, place: Place) -> list[str]:
    """The place's own document, and those in its locale that are open in the same project."""
    texts, own = [place.buffer.lines.text], ls.library.holdings(place.session)
    for session in ls.project.sessions.values():
        if own.is_project and ls.library.holdings(session).root == own.root:
            texts += [
                session.pair.documents[side].text for side in Side if session.pairing.locales[side] == place.locale
            ]
    return texts

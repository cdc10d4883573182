"""A place is a cursor in a paired buffer, with the question that it puts to a model."""

from dataclasses import dataclass

from lsprotocol import types

from cat_lsp.bitext.links import Side
from cat_lsp.features.completion.words import CompletionContext, question
from cat_lsp.features.translate.project_style import ProjectStyle
from cat_lsp.inference.worker_client import Model
from cat_lsp.server import file_uris
from cat_lsp.server.state.buffer import Buffer
from cat_lsp.server.state.open_pair import OpenPair
from cat_lsp.server.state.workbench import Workbench


@dataclass(frozen=True)
class Place:
    """Holds a cursor in a paired buffer, with what a model is to be asked there."""

    buffer: Buffer
    cursor: int
    open_pair: OpenPair
    side: Side
    asked: CompletionContext

    @property
    def locale(self) -> str:
        """Gives the locale that is being written."""
        return self.open_pair.pairing.locales[self.side]


def requested(ls: Workbench, uri: str, position: types.Position) -> Place | None:
    buffer = ls.state.buffers.get(path) if (path := file_uris.path_of(uri)) else None
    return in_buffer(ls, buffer, ls.offset(buffer.lines, position)) if buffer else None


def in_buffer(ls: Workbench, buffer: Buffer, cursor: int) -> Place | None:
    """Finds the place in the first pair that has something to say, where a source has several."""
    typed_from = buffer.typed[0] if buffer.typed and buffer.typed[0] <= cursor <= buffer.typed[1] else None
    for open_pair, side in ls.located(buffer.uri):
        if asked := question(open_pair.pair, side, cursor, typed_from, pinyin=is_pinyin(ls, open_pair)):
            return Place(buffer, cursor, open_pair, side, asked)
    return None


def is_pinyin(ls: Workbench, open_pair: OpenPair) -> bool:
    return not ls.input_method.in_use if open_pair.settings.pinyin is None else open_pair.settings.pinyin


def ready_model(ls: Workbench, place: Place, *, load: bool = True) -> Model | None:
    return model if (model := ls.model(place.open_pair, place.side, load=load)) and model.name else None


def project_style(ls: Workbench, place: Place) -> ProjectStyle:
    return ls.styles.of(place.locale, follow=not place.asked.task.typed[1:])  # once a word is enough


def related_texts(ls: Workbench, place: Place) -> list[str]:
    """Gives the place's own document, and those in its locale that are open in the same project."""
    texts, own = [place.buffer.lines.text], ls.memory.resources(place.open_pair)
    for open_pair in ls.state.pairs.values():
        if own.is_project and ls.memory.resources(open_pair).root == own.root:
            texts += [
                open_pair.pair.documents[side].text for side in Side if open_pair.pairing.locales[side] == place.locale
            ]
    return texts

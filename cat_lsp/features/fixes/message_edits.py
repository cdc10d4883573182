"""The edits of a link in a file of messages."""

from cat_lsp.bitext.align import subtitle_cues
from cat_lsp.bitext.links import Link, Side, State, is_in
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.formats.messages import file_edits
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose.sentence_edits import UnsafeEdit
from cat_lsp.text.positions import Replacement


def writing(pair: Pair, link: Link, side: Side, text: str, *, reviewed: bool) -> list[Replacement]:
    """Gives the edits that make one side of a link read `text`.

    A translation that nobody has `reviewed` is marked as unfinished, in a format that can say so.
    """
    file, original = _catalog(pair, side), next(iter(messages_of(link.segments[side.other])), None)
    if link.segments[side]:
        clears = side is Side.TARGET and message_keys.is_fuzzy(link) and message_keys.may_clear_flag(pair, link)
        fuzzy = True if not reviewed and side is Side.TARGET else False if clears else None
        return file_edits.rewriting(file, link.segments[side], text, original, fuzzy=fuzzy)
    if original is None:
        raise UnsafeEdit
    before = pair.neighbour(link, side, -1)
    return file_edits.inserting(file, messages_of(before.segments[side])[-1] if before else None, original, text)


def removal(pair: Pair, link: Link, side: Side) -> list[Replacement]:
    if len(messages := messages_of(link.segments[side])) != 1:
        raise UnsafeEdit
    return file_edits.removing(_catalog(pair, side), messages[0])


def retiming(pair: Pair) -> list[Replacement]:
    """Moves every cue as far as its source moved, so that the cues stay in order."""
    target, edits = _catalog(pair, Side.TARGET), []
    if not (retime := target.rules.retiming):
        raise UnsafeEdit
    for link in pair.where(is_in, State.RESHAPED, State.SOURCE_CHANGED, State.BOTH_CHANGED, State.TARGET_CHANGED):
        if link.shapes and link.is_reshaped:
            was, now = ([*map(int, shape.split("-"))] for shape in (link.shapes[0], link.shape(Side.SOURCE)))
            own = messages_of(link.segments[Side.TARGET])
            for cue in own:
                start, end = subtitle_cues.times(cue)
                end_shift = now[1] - was[1] if cue is own[-1] else now[0] - was[0]
                edit, origin = retime(cue, start + now[0] - was[0], end + end_shift), target.start_of(cue)
                edits.append(Replacement(origin + edit.start, origin + edit.end, edit.text))
    return edits


def confirmation(pair: Pair, link: Link) -> list[Replacement]:
    """Takes the fuzzy flag away, once every plural form is in step."""
    if not message_keys.is_fuzzy(link) or not message_keys.may_clear_flag(pair, link):
        return []
    return file_edits.marking(_catalog(pair, Side.TARGET), messages_of(link.segments[Side.TARGET])[0], fuzzy=False)


def _catalog(pair: Pair, side: Side) -> MessageFile:
    if not isinstance(file := pair.documents[side], MessageFile) or file.of_sources:
        raise UnsafeEdit
    return file

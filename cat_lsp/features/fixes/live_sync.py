"""What live sync may do: which of the user's edits the other document has yet to follow, and how."""

from dataclasses import replace

from cat_lsp.bitext.align.clues import clues
from cat_lsp.bitext.links import Link, Side, State, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.features.bilingual import foreign_spans
from cat_lsp.features.fixes.batch import bulk_fixes
from cat_lsp.features.fixes.quick_fixes import Action, Fix, fixes
from cat_lsp.text.sentences import is_finished
from cat_text.languages.registry import language_for


class Follower:
    """Keeps track of the user's edits that the other document has yet to follow.

    Drift that was there before it began, or that came from anywhere but the keyboard, is left to the user.
    """

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self._edited: dict[int, Side] = {}  # by link: the side that the user changed last
        self._owed: dict[int, Side] = {}  # by link: the side whose edit was sent, and has not been seen to arrive
        self._overwritten: set[tuple[int, Side, str]] = set()  # what undo in the following document brings back
        self._before: dict[tuple[Side, Texts], str] = {}  # for undo in the leading one: the other side as it was

    def notice(self, pair: Pair, side: Side, *, by_user: bool) -> None:
        """Takes note of a change of `side`."""
        earlier = {link.id: link for link in self._pair.since(pair)}
        known = {"", *(link.texts[side] for link in earlier.values())}  # after a pull, old text has new links
        for link in pair.since(self._pair):
            old, text = earlier.get(link.id), link.texts[side]
            if (old.texts[side], old.shape(side)) != (text, link.shape(side)) if old else text not in known:
                if self._owed.get(link.id) is side:
                    del self._owed[link.id]
                is_undo = (link.id, side, text) in self._overwritten
                if not is_undo and (by_user or (side, link.texts) in self._before):
                    self._edited[link.id] = side
                else:
                    self._edited.pop(link.id, None)
        self._pair = pair

    @property
    def is_behind(self) -> bool:
        return bool(self._edited)

    def due(self, pair: Pair, cursor: tuple[Side, int] | None) -> list[tuple[Link, Fix]]:
        """Gives the fixes to make now. What is held back stays pending. The rest is forgotten once `done` has it."""
        wanted = bulk_fixes(pair, two_way=True, minor=True)
        wanted += [(x, fixes(x)[0]) for x in pair.links if x.id in self._edited and x.state is State.MISSING]
        wanted = [(link, fix) for link, fix in wanted if self._edited.get(link.id) is fix.side.other]
        self._edited = {link.id: fix.side.other for link, fix in wanted}
        restored = [(link, self._restoring(link, fix)) for link, fix in wanted]
        return [(link, fix) for link, fix in restored if not _must_wait(pair, link, fix, cursor)]

    def done(self, tried: list[tuple[Link, Fix]], made: list[tuple[Link, Fix]]) -> None:
        for link, _ in tried:
            self._edited.pop(link.id, None)
        for link, fix in made:
            if fix.action is not Action.MOVE:
                self._owed[link.id] = fix.side
            leader, old = fix.side.other, link.texts[fix.side]
            if fix.text is not None and fix.text != old:
                self._overwritten -= {(link.id, fix.side, fix.text), (link.id, leader, link.baseline.texts[leader])}
                self._overwritten.add((link.id, fix.side, old))
                self._before[leader, fix.side.put(fix.text, link.baseline.texts)] = old

    def is_owed(self, link: Link) -> bool:
        """Says whether its edit was sent, and has not arrived."""
        return link.id in self._owed

    def retry(self, missed: list[tuple[Link, Fix]]) -> None:
        for link, fix in missed:
            self._edited.setdefault(link.id, self._owed.pop(link.id).other)
            self._overwritten.discard((link.id, fix.side, link.texts[fix.side]))

    def _restoring(self, link: Link, fix: Fix) -> Fix:
        old = self._before.get((fix.side.other, link.texts))
        return replace(fix, text=old) if old and fix.action in (Action.RESYNC, Action.INSERT) else fix


def _must_wait(pair: Pair, link: Link, fix: Fix, cursor: tuple[Side, int] | None) -> bool:
    leader = fix.side.other
    own, other = (pair.documents[side].language for side in (leader, fix.side))
    if (
        fix.text is None
        and link.has_prose
        and foreign_spans.hinted(link.texts[leader], own, other, link.texts[fix.side], link.syntax)
    ):
        return True  # it is the bilingual action's
    if cursor is None:
        return False
    side, offset = cursor
    if side is fix.side:
        start, end = pair.place(link, side)
        return start <= offset <= end or pair.at(side, offset) is link or fix.action is Action.MOVE
    if fix.text is not None or pair.at(side, offset) is not link:
        return False
    letter = pair.documents[side].text[offset - 1 : offset]
    is_pinyin = language_for(own).typed_as_pinyin and letter.isascii() and letter.islower()
    needs_an_end = fix.action is not Action.RESYNC or is_finished(link.baseline.texts[side])
    return is_pinyin or (needs_an_end and not clues(link.segments[side][-1]).finished)

"""Many fixes as one edit."""

from rapidfuzz.distance import Indel

from cat_lsp.assist.fixes import Action, Fix, edit, expecting, fixes
from cat_lsp.bitext import tracking
from cat_lsp.bitext.links import Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.text.positions import Lines, Replacement, replaced
from cat_lsp.text.words import word_hunks


def bulk_fixes(pair: Pair, *, two_way: bool) -> list[tuple[Link, Fix]]:
    """The preferred fixes that may be made in bulk: a source is edited only where the pair is two-way."""
    preferred = [(link, fix) for link in pair.links for fix in fixes(link)[:1] if fix.preferred]
    allowed = [(link, fix) for link, fix in preferred if fix.side is Side.TARGET or two_way]
    # Removals go first and from the end, so that a list item or a table's header has nothing left that hangs on it.
    removals = [item for item in allowed if item[1].action is Action.REMOVE]
    return removals[::-1] + [item for item in allowed if item[1].action is not Action.REMOVE]


class Batch:
    """Makes each fix on the result of those before it, so that new sentences and blocks find their places."""

    def __init__(self, pair: Pair, *, two_way: bool) -> None:
        self.made: list[tuple[Link, Fix]] = []
        self._before = self._pair = pair
        self._two_way = two_way

    def add(self, link: Link, fix: Fix) -> None:
        assert fix.text is not None
        now = self._pair.link(link.id)
        if now is not None and not any(now.texts):  # it went with its row
            self.made.append((link, fix))
        # A new row arrives as a copy, in which its other cells are then translated.
        if now is None or (now.texts != link.texts and now.state is not State.COPY):
            return
        if same(fix.text, now.texts[fix.side]):
            return
        document = self._pair.documents[fix.side]
        edited = document.edited(replaced(document.text, edit(self._pair, now, fix)))
        pair = self._pair.with_links({now: expecting(now, fix)})
        self._pair = tracking.edited(pair, fix.side.put(edited, pair.documents), two_way=self._two_way)
        self.made.append((link, fix))

    def edits(self) -> dict[Side, list[Replacement]]:
        texts = {side: (self._before.documents[side].lines, self._pair.documents[side].lines) for side in Side}
        return {side: _difference(old, new) for side, (old, new) in texts.items() if old.text != new.text}


def _difference(old: Lines, new: Lines) -> list[Replacement]:
    """By line, and within changed lines by word."""
    starts = [[*lines.starts, len(lines.text)] for lines in (old, new)]
    rows = [[x.text[at[i] : at[i + 1]] for i in range(len(at) - 1)] for x, at in zip((old, new), starts, strict=True)]
    edits, i, j = [], 0, 0
    for block in Indel.opcodes(*rows).as_matching_blocks():
        origin, before, after = starts[0][i], "".join(rows[0][i : block.a]), "".join(rows[1][j : block.b])
        for hunk in word_hunks(before, after):
            edits.append(Replacement(origin + hunk.start, origin + hunk.end, after[hunk.new_start : hunk.new_end]))
        i, j = block.a + block.size, block.b + block.size
    return edits

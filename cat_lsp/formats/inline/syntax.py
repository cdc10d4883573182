"""An inline syntax: the pieces of markup that a format knows within a sentence."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

# What a piece is to the sentence. Where two kinds match at one place, the earlier one wins.
Kind = Literal[
    "silent",  # is not read out
    "role",  # opens a reST role that holds prose
    "choice",  # opens an ICU plural or select
    "branch",  # ends a branch of one
    "count",  # the number within a branch
    "atom",  # stands in the sentence as a word does
    "tag",  # pairs up with a tag of the same name
    "bracket",  # opens the text of a link
    "target",  # closes it
    "emphasis",  # pairs up with the same marks
]


@dataclass(frozen=True)
class Piece:
    """Describes one construct, such as a code span or a printf placeholder."""

    kind: Kind
    marks: str  # with spaces between them; every match holds one, so a text with none is not searched
    pattern: str  # a verbose regular expression
    start: str = ""  # a pattern for how it starts, if that need not be with one of its marks


@dataclass(frozen=True, eq=False)
class InlineSyntax:
    """Holds the pieces of one format. Among pieces of one kind, the earlier one wins."""

    pieces: tuple[Piece, ...]

    @cached_property
    def marks(self) -> re.Pattern[str]:
        """Matches somewhere in every text that holds a piece."""
        marks = sorted({mark for piece in self.pieces for mark in piece.marks.split()})
        characters = "".join(re.escape(mark) for mark in marks if len(mark) == 1)
        longer = [re.escape(mark) for mark in marks if len(mark) > 1]
        return re.compile("|".join([f"[{characters}]" if characters else "(?!)", *longer]))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches any piece. The `lastgroup` of a match is the piece's kind."""
        groups = []
        for kind in get_args(Kind):
            if patterns := [piece.pattern for piece in self.pieces if piece.kind == kind]:
                groups.append(f"(?P<{kind}>{'|'.join(patterns)})")
        # The lookahead lists how a piece can start, which spares most characters the rest.
        starts = [self.marks.pattern, *(piece.start for piece in self.pieces if piece.start)]
        return re.compile(f"(?={'|'.join(starts)})(?:{'|'.join(groups)})", re.VERBOSE)

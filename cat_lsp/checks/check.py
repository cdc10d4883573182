"""The record that describes a check, what its function is given, and what that function yields.

There is one kind of record for each amount of text that a check needs to see. Most checks are a `SegmentCheck`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from cat_lsp.bitext.links import Link, Side, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.checks.finding import Severity
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.memory.terms.glossary import Glossary
from cat_lsp.text.positions import Replacement
from cat_models.tasks import Direction

LONGEST = 5000  # characters of a segment that is checked
_NO_GLOSSARY = Glossary((), Direction("", ""))


@dataclass(frozen=True)
class Fault:
    """One thing that a check finds wrong. The runner adds the check's code and severity to make it a `Finding`.

    Its offsets count in the text that the check was given: a segment's target, or else the whole document.
    """

    message: str
    span: tuple[int, int] | None = None  # None for the whole segment
    fix: Replacement | None = None  # only where it is certain
    fix_title: str = ""  # for the fix of a page; that of a segment is titled by its change
    lacks: str = ""  # what the target lacks, for `SegmentCheck.holds`
    adds: str = ""  # what it has too many of, likewise
    habit: str = ""  # the kind of difference, which is no fault where a project makes it throughout
    link: Link | None = None  # the segment that it is about, where the check was given several
    related: tuple[int, int] | None = None  # for a hint, a place in the other document


@dataclass(frozen=True)
class SegmentContext:
    """One finished translation and its source."""

    source: str
    target: str
    glossary: Glossary = _NO_GLOSSARY
    source_sentences: Sequence[str] = ()
    is_confirmed_copy: bool = False  # a person said that it stays in the source's language
    plural_sources: str = ""  # for a plural form of gettext, the source of all its forms
    gettext_values: Texts | None = None  # for a message of gettext, both texts with their outer line breaks
    syntax: InlineSyntax = ALL_MARKUP  # what is markup in its format

    @property
    def languages(self) -> Direction:
        return self.glossary.direction


@dataclass(frozen=True)
class HintContext:
    """One document of a pair that is open in an editor."""

    pair: Pair
    side: Side
    models_on: bool
    verdicts: Mapping[Texts, float]  # a model's, on whether two texts say the same


@dataclass(frozen=True)
class Check:
    """What all kinds of check have."""

    code: str  # as diagnostics and `[checks]` in cat-lsp.toml name it
    title: str
    severity: Severity


@dataclass(frozen=True)
class SegmentCheck(Check):
    """A check of one translation against its source. After a key, it runs only on the segment that changed."""

    find: Callable[[SegmentContext], Iterable[Fault]]
    # Whether one side of a link holds what a fault `lacks` or `adds`. With it, what moved to a neighbour is no fault.
    holds: Callable[[Link, Side, str], bool] | None = None


@dataclass(frozen=True)
class GroupCheck(Check):
    """A check that compares translations with each other. It is given two or more links, in the document's order."""

    find: Callable[[Sequence[Link]], Iterable[Fault]]
    group_of: Callable[[Link], str]  # the same for links that are to be compared, and empty to leave one out


@dataclass(frozen=True)
class PageCheck(Check):
    """A check of the whole target. It runs after every key, so it must be quick. Each of its faults has a span."""

    find: Callable[[Pair], Iterable[Fault]]


@dataclass(frozen=True)
class HintCheck(Check):
    """A check that only an editor shows, on either side. Each of its faults has a link."""

    find: Callable[[HintContext], Iterable[Fault]]

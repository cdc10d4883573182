"""What single features remember about an open pair from one request to the next."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from cat_lsp.bitext.links import Side, Texts
from cat_lsp.checks.runner import Checker
from cat_lsp.features.reuse.memory_matches import Offer
from cat_lsp.memory.translations.database import MemoryMatch


class Lookup(NamedTuple):
    """Holds the memory's last answer, which each key asks for again."""

    question: Hashable
    matches: list[MemoryMatch]


class Repair(NamedTuple):
    """Holds the last fuzzy match that was repaired."""

    made_from: Hashable
    offer: Offer


class Proposal(NamedTuple):
    """Holds the last whole sentence that was ghost text."""

    original: str
    translation: str


class Arrival(NamedTuple):
    """Names the link that the cursor was last sent to."""

    link_id: int
    side: Side
    text: str  # of that side's document at the time


class OpenTerm(NamedTuple):
    """Holds words for the glossary whose counterpart is yet to be selected."""

    side: Side
    words: str


@dataclass
class FeatureNotes:
    """Holds one field for each feature that remembers something. Losing any of them loses no baseline."""

    verdicts: dict[Texts, float] = field(default_factory=dict)  # the model's, on links that are only assumed in step
    checker: Checker | None = None
    looked_up: Lookup | None = None
    repaired: Repair | None = None
    proposed: Proposal | None = None
    arrival: Arrival | None = None
    open_term: OpenTerm | None = None

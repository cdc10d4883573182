"""Text that vanished from a source may have come back under another key or in other words. Its translation follows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz import fuzz, process

from cat_lsp.bitext.changes.markup_style import DEFINITION
from cat_lsp.bitext.links import Basis, Link, Side, State, is_in, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.blocks import OPAQUE_KINDS
from cat_lsp.formats.messages.file_edits import messages_of

_ALIKE = 70  # in %, at which a new sentence is a vanished one in other words


@dataclass(frozen=True)
class Heirloom:
    """Describes a translation whose source has left its place."""

    source: str
    target: str
    basis: Basis
    key: str = ""  # of a message

    @staticmethod
    def of(link: Link) -> "Heirloom":
        return Heirloom(link.baseline.texts[Side.SOURCE], link.texts[Side.TARGET], link.baseline.basis, key_of(link))


def key_of(link: Link) -> str:
    messages = messages_of((*link.segments[Side.SOURCE][:1], *link.segments[Side.TARGET][:1]))
    return ".".join(messages[0].key) if messages else ""


def vanished(pair: Pair) -> list[Link]:
    """Gives the translated links whose source was deleted."""
    return [link for link in pair.where(is_in, State.SOURCE_DELETED) if link.kind not in OPAQUE_KINDS]


def heirloom_for(pair: Pair, link: Link) -> Heirloom | None:
    """Finds the translation that a new or changed source had under another key, or in its former wording."""
    source = link.texts[Side.SOURCE]
    if link.state is State.SOURCE_CHANGED and link.kind == "message":  # as when two messages trade their texts
        others = (x for x in pair.where(is_in, State.SOURCE_CHANGED, State.SOURCE_DELETED) if x is not link)
        return nearest(link, [Heirloom.of(x) for x in others if same(x.baseline.texts[Side.SOURCE], source)])
    if link.state is not State.SOURCE_ADDED:
        return None
    left = pair.where(is_in, State.SOURCE_CHANGED) if link.kind == "message" else []
    exact = (x for x in left if same(x.baseline.texts[Side.SOURCE], source))
    return nearest(link, [Heirloom.of(x) for x in (*vanished(pair), *exact)])


def heir_of(pair: Pair, orphan: Link) -> Link | None:
    """Gives the new source that is to get an orphan's translation."""
    if orphan.state is not State.SOURCE_DELETED or orphan.kind in OPAQUE_KINDS:
        return None
    added = {link: link.texts[Side.SOURCE] for link in pair.where(is_in, State.SOURCE_ADDED)}
    found = process.extractOne(orphan.baseline.texts[Side.SOURCE], added, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    return found[2] if found else None


def nearest(link: Link, heirlooms: Iterable[Heirloom]) -> Heirloom | None:
    """Finds the heirloom whose source is most like the link's.

    Among equal sources, as plural forms may have, the key decides.
    """
    sources, key = {heirloom: heirloom.source for heirloom in heirlooms}, key_of(link)
    found = process.extract(link.texts[Side.SOURCE], sources, scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=None)
    return max(found, key=lambda match: (match[1], fuzz.ratio(match[2].key, key)))[2] if found else None


def ties(pair: Pair) -> list[set[Link]]:
    """Groups each orphan with the new source that takes its place. A group is edited whole or not at all."""
    added = {link: link.texts[Side.SOURCE] for link in pair.where(is_in, State.SOURCE_ADDED) if link.has_prose}
    groups: dict[Link, set[Link]] = {}
    for run in _runs(pair) if added else ():
        beside = {link: added[link] for link in run if link in added}
        if len({link.kind == "cell" for link in run if link.has_prose}) > 1:  # a table took the place of other text
            groups[run[0]] = {link for link in run if link.has_prose}
            continue
        for link in run:
            if link.state is State.SOURCE_DELETED and link.has_prose:
                old = link.baseline.texts[Side.SOURCE]
                anywhere = process.extractOne(old, added, scorer=fuzz.ratio, score_cutoff=_ALIKE)
                if heir := anywhere or process.extractOne(old, beside, scorer=fuzz.ratio):
                    groups.setdefault(heir[2], {heir[2]}).add(link)
    return list(groups.values())


def is_still_used(pair: Pair, orphan: Link) -> bool:
    """Says whether it is a link definition, and the target has a link that needs it."""
    if not (definition := DEFINITION.fullmatch(orphan.texts[Side.TARGET])):
        return False
    return bool(re.search(rf"(?i)\[{re.escape(definition[1])}\](?![:(])", pair.documents[Side.TARGET].text))


def _runs(pair: Pair) -> Iterator[list[Link]]:
    """The stretches of the page in which the source lost or gained text, with nothing else between."""
    if pair.where(is_in, State.SOURCE_DELETED):
        present = (link for link in pair.links if any(link.segments))
        for is_open, run in groupby(present, lambda link: is_in(link, State.SOURCE_ADDED, State.SOURCE_DELETED)):
            if is_open:
                yield list(run)

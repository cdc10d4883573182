"""A source's hyperlinks may go from inline addresses to references, or back. That is formatting."""

from dataclasses import replace

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.changes import markup_style
from cat_lsp.bitext.links import Basis, Link, Side, State, is_in
from cat_lsp.bitext.pair import Pair


def followed(pair: Pair) -> Pair:
    """Clears the drift of such a change, and of the definitions that came or went with it."""
    stale = pair.where(_may_be_restyled)
    definitions = pair.where(_is_definition) if stale else []
    if not definitions:
        return pair
    old = dict(filter(None, (_defined(link.baseline.texts[Side.SOURCE]) for link in definitions)))
    new = dict(filter(None, (_defined(link.texts[Side.SOURCE]) for link in definitions)))
    changes, labels = {}, set[str]()
    for link in stale:
        before, old_labels = markup_style.with_addresses(link.baseline.texts[Side.SOURCE], old)
        after, new_labels = markup_style.with_addresses(link.texts[Side.SOURCE], new)
        if markup_style.is_restyled(before, after, link.kind):
            texts = link.texts[Side.SOURCE], link.baseline.texts[Side.TARGET]
            changes[link] = replace(link, recorded=replace(link.baseline, texts=texts))
            labels |= old_labels | new_labels
    for link in pair.where(is_in, State.SOURCE_ADDED, State.SOURCE_DELETED):
        defined = _defined(link.texts[Side.SOURCE] or link.baseline.texts[Side.SOURCE])
        if defined and defined[0] in labels:
            changes[link] = baseline_rules.accepted(link, Basis.SUPPOSED)
    return pair.with_links(changes)


def _may_be_restyled(link: Link) -> bool:
    return link.state in (State.SOURCE_CHANGED, State.BOTH_CHANGED) and "]" in link.texts[Side.SOURCE]


def _is_definition(link: Link) -> bool:
    return link.kind == "markup" and bool(_defined(link.texts[Side.SOURCE] or link.baseline.texts[Side.SOURCE]))


def _defined(text: str) -> tuple[str, str] | None:
    """The label and the address."""
    match = markup_style.DEFINITION.fullmatch(text)
    return (match[1].lower(), match[2]) if match else None

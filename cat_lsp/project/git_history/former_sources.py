"""Finds the source that a fuzzy translation was made for, where its file does not say."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from cat_lsp.bitext.links import Baseline, Link, Side, State, same
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.messages.entries import Message


def is_unknown(link: Link) -> bool:
    """Says whether its translation is stale, and nothing says what it translated."""
    return (
        link.state in (State.SOURCE_CHANGED, State.BOTH_CHANGED)
        and link.kind == "message"
        and not link.baseline.texts[0]
    )


def recalled(pair: Pair, sources_of: Callable[[str], Iterable[str]]) -> Pair:
    """Gives stale links the source that they were translated from.

    `sources_of` gives the sources that a target is known to have translated, the likeliest first.
    """
    changed = {}
    for link in pair.where(is_unknown):
        target = link.baseline.texts[Side.TARGET]
        if (source := next(iter(sources_of(target)), None)) and not same(source, link.texts[Side.SOURCE]):
            changed[link] = replace(link, recorded=Baseline((source, target)))
    return pair.with_links(changed)


def in_versions(format: MessageFormat, text: str, versions: Iterable[str]) -> dict[str, str]:
    """Finds the source of each fuzzy target, in the newest of a file's `versions` in which it was finished."""
    wanted = set[str]()
    if format.fuzzy_mark in text:
        wanted = {t.text for _, t in _messages(format, text) if t.fuzzy and t.text and not t.previous}
    found: dict[str, str] = {}
    for version in versions if wanted else ():
        found = {t.text: s.text for s, t in _messages(format, version) if not t.fuzzy and t.text in wanted} | found
        if len(found) == len(wanted):
            break
    return found


def _messages(format: MessageFormat, text: str) -> Iterable[tuple[Message, Message]]:
    return (both for entry in format.scan(text, 0, (), "") for both in zip(*entry.sides, strict=True))

"""Gives a link that comes from the other side the language folder and the anchor that this side's links have."""

from collections import Counter
from dataclasses import replace
from urllib.parse import unquote

from cat_lsp.bitext.links import Link, Side
from cat_lsp.bitext.pair import Pair
from cat_lsp.formats.inline.destinations import destinations
from cat_lsp.formats.prose.anchors import anchors
from cat_lsp.text.addresses import Address
from cat_lsp.text.positions import Replacement, replaced

Example = tuple[Address, Address]  # an address of the other side, and the translator's form of it


def localised(text: str, pair: Pair, link: Link, side: Side) -> str:
    """Adapts the addresses in `text`, which is to stand on `side` of the link.

    An address that it had there stays, unless its anchor moved.
    """
    if link.kind == "code" or not (spans := destinations(text, link.syntax)):
        return text
    own, brought = (set(_addresses(link.texts[each])) for each in (side, side.other))
    changed = [Address.of(x) for x in brought - set(_addresses(link.baseline.texts[side.other]))]
    examples = _examples(pair, side) if changed or {text[start:end] for start, end in spans} - own else []
    edits = []
    for start, end in spans:
        written = text[start:end]
        address = Address.of(written)
        originals = [x for x in map(Address.of, brought) if x.page == address.page]
        if written in brought and written not in own:
            address = _in_language(address, examples)
        if len(originals) == 1 and (written not in own or originals[0] in changed):
            anchor = _translated_anchor(replace(address, anchor=originals[0].anchor), examples, pair, side)
        else:
            anchor = _translated_anchor(address, examples, pair, side) if originals and written not in own else None
        edits.append(Replacement(start, end, str(replace(address, anchor=anchor or address.anchor))))
    return replaced(text, edits)


def _addresses(text: str) -> list[str]:
    return [text[start:end] for start, end in destinations(text)]


def _examples(pair: Pair, side: Side) -> list[Example]:
    found = []
    for link in pair.where(_may_have_addresses):
        originals, translations = (
            [Address.of(address) for address in _addresses(link.baseline.texts[each])] for each in (side.other, side)
        )
        for page in dict.fromkeys(address.page for address in originals):
            ours, theirs = ([x for x in addresses if x.page == page] for addresses in (originals, translations))
            if len(ours) == len(theirs) == 1:
                found.append((ours[0], theirs[0]))
            elif theirs:  # which anchor goes with which is not known
                found.append((replace(ours[0], anchor=""), theirs[0]))
    return found


def _may_have_addresses(link: Link) -> bool:
    return link.kind != "code" and link.was_translated and any(mark in link.baseline.texts[0] for mark in "/#(")


def _in_language(address: Address, examples: list[Example]) -> Address:
    """As most links to this page have it, or else to its section, or else to its site."""
    forms = [
        (_nearness(address, original), form if theirs.language != original.language else address)
        for original, theirs in examples
        if original.language == address.language and (form := address.in_language_of(theirs))
    ]
    forms = [(nearness, form) for nearness, form in forms if nearness]
    nearest = max((nearness for nearness, _ in forms), default=0)
    votes = Counter(form for nearness, form in forms if nearness == nearest)
    return max(votes, key=lambda form: (votes[form], form != address), default=address)


def _nearness(a: Address, b: Address) -> int:
    """0 where one says nothing about the other."""
    if not b.path or a.path.startswith("/") != b.path.startswith("/"):
        return 0
    if a.page == b.page:
        return 3
    return 2 if a.path.split("/")[:2] == b.path.split("/")[:2] else 1


def _translated_anchor(address: Address, examples: list[Example], pair: Pair, side: Side) -> str | None:
    """That of the translated heading on this page, or the one that another link to the same place has."""
    if not address.anchor:
        return None
    if address.page == ("", ""):
        name, own = unquote(address.anchor[1:]).lower(), anchors(pair.documents[side])
        if name in own:
            return address.anchor
        heading = anchors(pair.documents[side.other]).get(name)
        links = pair.in_block(side.other, heading) if heading else []
        blocks = [segment.block for _, link in links for segment in link.segments[side]]
        return next((f"#{x}" for x, block in own.items() if block in blocks), None)
    known = (theirs for x, theirs in examples if (x.page, x.anchor) == (address.page, address.anchor))
    return next((x.anchor for x in known if x.language == address.language), None)

"""A few words that read the same in both languages, such as the heading "Origin", are meant to in a finished page."""

from dataclasses import replace

from cat_lsp.bitext.changes.sentence_diff import words
from cat_lsp.bitext.links import Link, Side, State, is_in, same
from cat_lsp.bitext.pair import Pair

_MOST_WORDS = 3  # in a short copy, besides code and names
_MOST_WITH_NAMES = 8


def taken_as_meant(pair: Pair) -> Pair:
    """Takes short copies to be meant, in a page that is mostly translated.

    Such a page has more translated text than copied text, and more translated links than long copies.
    """
    copies = pair.where(is_in, State.COPY)
    short = [link for link in copies if same(*link.texts) and _is_short(link)]
    if not short:
        return pair
    translated = [link for link in pair.links if link.was_translated and link.has_prose and not same(*link.texts)]
    if _size(translated) <= _size(copies) or len(translated) <= 3 * (len(copies) - len(short)):
        return pair
    return pair.with_links({link: link.settled(replace(link.baseline, texts=link.texts, meant=True)) for link in short})


def _is_short(link: Link) -> bool:
    """A whole sentence is not short, however few its words. Nor is a message of two, since most are no longer."""
    text = link.texts[Side.SOURCE]
    found = words(text)
    plain = [word for word in found if not word.is_name]
    if link.kind == "message":
        return len(found) <= 1
    is_sentence = len(plain) > 1 and text.endswith((".", "!", "?"))
    return len(plain) <= _MOST_WORDS and len(found) <= _MOST_WITH_NAMES and not is_sentence


def _size(links: list[Link]) -> int:
    return sum(len(link.texts[Side.SOURCE]) for link in links)

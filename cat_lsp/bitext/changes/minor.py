"""Changes of a source that cannot alter its meaning: spelling, case, articles, contractions and commas."""

import re

from rapidfuzz.distance import OSA

from cat_lsp.bitext.changes.sentence_diff import Change, letters, literals_in_order, tokens, word_changes
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.text import negation
from cat_lsp.text.lexicon import lexicon

_ARTICLES = ("", "a", "an", "the")
_QUANTITIES = re.compile(r"\b(?:few|little|most)\b")  # "few" is not "a few"
_CONTRACTIONS = (
    (r"can't|cannot", "can not"),
    (r"won't", "will not"),
    (r"n't", " not"),
    (r"'re", " are"),
    (r"'ve", " have"),
    (r"'ll", " will"),
    (r"(?<=\bit)'s|(?<=\bthat)'s|(?<=\bthere)'s|(?<=\bhere)'s|(?<=\bwhat)'s", " is"),
)
# British spellings, each with its American one.
_SPELLINGS = (
    (r"(?<=\w{3})our", "or"),
    (r"(?<=\w{3})([iy])s(?=e|ing|ation|able)", r"\1z"),
    (r"(?<=\w\w[tb])re(?=s?\Z)", "er"),
    (r"(?<=\w{3}e)ll(?=ed|ing|er)", "l"),
    (r"(?<=\w{3})ence", "ense"),
    (r"ogue", "og"),
    (r"\Agrey", "gray"),
)
_WITHOUT_PLURALS = ("ja", "ko", "zh", "th", "vi")
_ENDING = re.compile(r"s|d|r|n|e")


def is_minor(old: str, new: str, language: str, into: str) -> bool:
    """Says whether a translation of `old` into a language is one of `new` too."""
    if old != new and old.replace("`", "") == new.replace("`", ""):
        return True
    old, new = _spelt_out(_unquoted(old, new), language), _spelt_out(_unquoted(new, old), language)
    if not tokens(old) or literals_in_order(old) != literals_in_order(new):
        return False
    if asks(old) != asks(new) or negation.count(old, language) != negation.count(new, language):
        return False
    changes = meaningful_changes(old, new, language)
    if language == "en" and into.partition("-")[0] in _WITHOUT_PLURALS:
        changes = [change for change in changes if not _is_plural(change)]
    return _quantities(old) == _quantities(new) and not changes


def meaningful_changes(old: str, new: str, language: str) -> list[Change]:
    """Gives the changes of words that a translation has to answer."""
    old, new = _spelt_out(old, language), _spelt_out(new, language)
    articles_matter = language != "en" or bool(_QUANTITIES.search(new))
    found = []
    for change in word_changes(old, new):
        both = letters(change.gone), letters(change.come)
        is_article = (
            not articles_matter and all(word in _ARTICLES for word in both) and ("" in both or "the" not in both)
        )
        if not is_article and not _is_respelt(change, language):
            found.append(change)
    return found


def asks(text: str) -> bool:
    return bool(re.search("[?？؟]", blanked(text)))


def _unquoted(text: str, other: str) -> str:
    """With the code spans as plain words that are plain words in the `other` version."""
    if "`" not in text:
        return text
    prose = blanked(other)

    def plain(span: re.Match[str]) -> str:
        is_word_there = span[0] not in other and re.search(rf"(?<!\w){re.escape(span[1])}(?!\w)", prose)
        return span[1] if is_word_there else span[0]

    return re.sub("`([^`]+)`", plain, text)


def _spelt_out(text: str, language: str) -> str:
    if language == "en":
        text = text.replace("’", "'")
        for short, long in _CONTRACTIONS:
            text = re.sub(rf"(?i)(?:{short})\b", long, text)
    return text


def _quantities(text: str) -> list[tuple[str, str]]:
    """Each number with its points, and the short word behind it, in which case matters: 5 MB is not 5 Mb."""
    return re.findall(r"(\d[\d.]*\d|\d)(?: ?([A-Za-z]{1,3})\b)?", re.sub(r"(?<=\d),(?=\d{3})", "", blanked(text)))


def _is_plural(change: Change) -> bool:
    short, long = sorted((letters(change.gone), letters(change.come)), key=len)
    return len(short) > 3 and len(change.gone) == len(change.come) == 1 and long in (f"{short}s", f"{short}es")


def _is_respelt(change: Change, language: str) -> bool:
    if len(change.gone) != len(change.come) or any(word.is_name for word in change.come):
        return False
    return all(_is_same_word(a.text, b.text, language) for a, b in zip(change.gone, change.come, strict=True))


def _is_same_word(old: str, new: str, language: str) -> bool:
    """A typo is one letter away from its word, and is no word itself: "form" to "from" is a change."""
    if language == "en" and _american(old) == _american(new):
        return True
    if OSA.distance(old, new) > 1 or old[0] != new[0] or not (known := lexicon(language)):
        return False
    short, long = sorted((old, new), key=len)
    if long.startswith(short) and _ENDING.fullmatch(long[len(short) :]) and short in known.words:
        return False
    is_swap = sorted(old) == sorted(new)
    is_doubled = re.sub(r"(.)\1", r"\1", old) == re.sub(r"(.)\1", r"\1", new)
    # The list lacks rare words, and among short ones those are often one letter apart: "valve" and "value".
    looks_like_a_typo = is_swap or is_doubled or len(new) >= 7
    return looks_like_a_typo and 100 * known.words.get(old, 0) < known.words.get(new, 1)


def _american(word: str) -> str:
    for british, american in _SPELLINGS:
        word = re.sub(british, american, word)
    return word

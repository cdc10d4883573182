"""Sentence boundaries. sentencex knows each language's abbreviations; quotes, markup and drafts are handled here."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from sentencex import get_sentence_boundaries

from cat_text.languages.registry import ENGLISH, language_for, pooled, pooled_characters

_STOPS = re.escape(pooled_characters(lambda language: language.punctuation.stops))
_WIDE_STOPS = pooled_characters(lambda language: language.punctuation.wide_stops)
_CLOSERS = pooled_characters(lambda x: [pair[-1] for pair in x.punctuation.quotes if x.spaces_words]) + r")\]\x01"
_WIDE_CLOSERS = pooled_characters(lambda x: [pair[-1] for pair in x.punctuation.quotes if x.punctuation.wide_stops])
_END = re.compile(
    rf"""(?P<wide>[{_WIDE_STOPS}][{_WIDE_STOPS}!?]*[{_WIDE_CLOSERS}）)\x01]*)
    | (?<![{_STOPS}]) (?P<stop>[{_STOPS}]++) [{_CLOSERS}]*+ (?:[\ \xa0\u202f][»›](?!\w))? \x01*+
      (?=\s|[\u4e00-\u9fff])""",
    re.VERBOSE,
)
_FINISHED = re.compile(rf"[{_STOPS}{_WIDE_STOPS}:;：；][{_CLOSERS}{_WIDE_CLOSERS}）\s]*\Z")
_WORD_BEFORE = re.compile(r"(?:(\w+)\s)?[^\w\s]*(\S*)\Z")
_WORD_AFTER = re.compile(r"[^\w,;:.!?]*(\w*)")
_ABBREVIATION = re.compile(pooled(lambda language: language.sentences.abbreviations))
_PLAIN_WORD = re.compile(pooled(lambda language: language.sentences.plain_words))
_STARTER = re.compile(pooled(lambda language: language.sentences.starters))
_LEAD_IN = re.compile(pooled(lambda language: language.sentences.lead_ins), re.IGNORECASE)


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Splits a text into sentences, between which only spaces lie.

    In `text`, \\x01 stands for a closing tag and \\x02 for an opening one.
    """
    cuts = [0, *_ends(text, language), len(text)]
    spans = []
    for start, end in pairwise(cuts):
        part = text[start:end]
        if part.strip():
            spans.append((end - len(part.lstrip()), start + len(part.rstrip())))
    return spans


def has_sentence_end(text: str) -> bool:
    """Tells whether a sentence ends inside a text, by the rules of English. It reads no further than that end."""
    return any(_ends(text, ENGLISH.code))


def is_finished(sentence: str) -> bool:
    """Tells whether a text ends in a stop, a colon or a semicolon."""
    return bool(_FINISHED.search(sentence))


def _ends(text: str, language: str) -> Iterator[int]:
    after = None
    for match in _END.finditer(text):
        if not after or after.start(1) < match.end():  # a long run of marks is crossed once
            after = _WORD_AFTER.match(text, match.end())
        if after and _ends_sentence(text, match, after, language):
            yield match.end()


def _ends_sentence(text: str, match: re.Match[str], after: re.Match[str], language: str) -> bool:
    if not after[1]:
        return False
    if match["wide"]:
        return True
    before = _WORD_BEFORE.search(text[max(match.start() - 40, 0) : match.start()].replace("\x01", ""))
    assert before
    lead, word, following = before[1] or "", before[2], after[1]
    if following[0].islower():
        being_typed = after.end() == len(text) and match[0] in ".!?"
        if not being_typed and not (match[0] == "." and len(word) >= 6 and "." not in word):
            return False
    if match[0] != ".":
        return not match["stop"].startswith("..") or following[0].isupper()
    if word.isdigit():
        starts_item = match.start() == len(word)
        leads = language_for(language).sentences.before_ordinal
        ordinal = leads and len(word) <= 3 and re.fullmatch(leads, lead, re.IGNORECASE)
        return not starts_item and not ordinal and _splits(word, following, language)
    if _PLAIN_WORD.fullmatch(word) and following.istitle():
        return True
    if _STARTER.fullmatch(following) and not _LEAD_IN.fullmatch(word) and not _ABBREVIATION.fullmatch(word):
        return True
    initial = re.fullmatch(r"(?:[^\W\d]\.)*[A-Za-zÀ-Ý]", word)
    return not initial and not _ABBREVIATION.fullmatch(word) and _splits(word, following, language)


@lru_cache(maxsize=50_000)
def _splits(word: str, following: str, language: str) -> bool:
    if len(word) > 8 or not word:
        return True
    text = f"Some word {word}. {following.capitalize()} x"
    found = get_sentence_boundaries(language.partition("-")[0], text.encode(errors="replace").decode())
    return any(boundary["start_index"] == len(word) + 12 for boundary in found)

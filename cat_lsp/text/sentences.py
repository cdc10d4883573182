"""Sentence boundaries. sentencex knows each language's abbreviations; quotes, markup and drafts are handled here."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from sentencex import get_sentence_boundaries

_CLOSERS = r"""["'”’“‘»«›)\]\x01]"""
_END = re.compile(
    rf"""(?P<wide>[。！？][。！？!?]*[”’」』）》)\x01]*)
    | (?<![.!?…।؟]) (?P<stop>[.!?…।؟]++) {_CLOSERS}*+ (?:[\ \xa0\u202f][»›](?!\w))? \x01*+ (?=\s|[\u4e00-\u9fff])""",
    re.VERBOSE,
)
_FINISHED = re.compile(rf"[.!?…:;।؟。！？：；](?:{_CLOSERS}|[\s」』）》])*\Z")
_WORD_BEFORE = re.compile(r"(?:(\w+)\s)?[^\w\s]*(\S*)\Z")
_WORD_AFTER = re.compile(r"[^\w,;:.!?]*(\w*)")
_ORDINAL_LEADS = re.compile(
    r"(?i)[aizv][ou]?m|zur|beim|ins|de[rmns]|die|das|(?:[dsm]?ein|ihr)(?:e[rmns]?)?|jede\w?|und|bis|ab"
)
_ABBREVIATION = re.compile("Mme|Mlle|MM|Mrs?|Ms|Dr|St|Sen|Rep|Gov|Prof|cf|vs|sog|engl|bspw|ggf|evtl|inkl|env")

_PLAIN_WORD = re.compile("me|no|mich|mag|Art|Bart|vol")  # sentencex takes them for abbreviations, whatever follows

# Words that are capitalised only at a sentence's start, and abbreviations that lead up to such words all the same.
_STARTER = re.compile(
    "The|This|That|These|Those|There|Then|They|Their|He|She|It|Its|We|You|His|Her|But|However|And|If|When|While|In|For"
)
_LEAD_IN = re.compile(r"(?i)e\.g|i\.e|eg|ie|cf|viz|vs?|ex|z\.B|B")


def sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Only spaces lie between the spans. In `text`, \\x01 stands for a closing tag and \\x02 for an opening one."""
    cuts = [0, *_ends(text, language), len(text)]
    spans = []
    for start, end in pairwise(cuts):
        part = text[start:end]
        if part.strip():
            spans.append((end - len(part.lstrip()), start + len(part.rstrip())))
    return spans


def has_sentence_end(text: str) -> bool:
    """In English. It reads no further than the first."""
    return any(_ends(text, "en"))


def is_finished(sentence: str) -> bool:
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
        ordinal = language == "de" and len(word) <= 3 and _ORDINAL_LEADS.fullmatch(lead)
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

"""Proposes what a selected word or phrase might be paired with in the glossary."""

import re
from contextlib import suppress

from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.inference.ask import Ask
from cat_models.tasks import CannotAnswer, Locate
from cat_text.languages.registry import pooled
from cat_text.letters import WORD, is_unspaced

LONGEST = 6  # words of a term
_PROPOSED = 6
_ARTICLE = re.compile(rf"(?i){pooled(lambda language: language.articles)}(?: |(?<=['’]))(?=\w)")
_SHORT = 3  # words of a segment that may be a term as a whole


def is_term(text: str, syntax: InlineSyntax = ALL_MARKUP) -> bool:
    """Tells whether a text is short and plain enough to go into a glossary."""
    size = sum(0.5 if is_unspaced(word[0]) else 1 for word in WORD.findall(text))
    return 0 < size <= LONGEST and blanked(text, syntax=syntax) == text and any(map(str.isalpha, text))


def _longer(prose: str, start: int, end: int) -> list[str]:
    """The phrase with a long word that short ones join to it, on either side: Antrag auf Übernahme."""
    after = re.match(r"(?: \w{1,3}){1,2}[ '’]\w{4,}", prose[end:])
    before = re.search(r"\b\w{4,}(?: \w{1,3}){1,2}[ '’]\Z", prose[:start])
    found = [prose[start : end + after.end()]] if after else []
    return found + ([prose[before.start() : end]] if before else [])


async def counterparts(
    text: str, span: tuple[int, int], other: str, ask: Ask, syntax: InlineSyntax = ALL_MARKUP
) -> list[str]:
    """Lists what in `other` may translate the words at `span` of `text`.

    The model's choice comes first, then the nearest words.
    """
    prose, found = blanked(other, syntax=syntax), []
    if text[slice(*span)] in prose:
        found.append(text[slice(*span)])
    with suppress(CannotAnswer):
        for start, end in await ask(Locate(blanked(text, syntax=syntax), prose, (span,))):
            if article := _ARTICLE.match(prose, start, end):
                start = article.end()
            found += [prose[start:end], *_longer(prose, start, end)]
    if len(WORD.findall(text)) <= _SHORT and len(WORD.findall(text[slice(*span)])) == len(WORD.findall(text)):
        found.append(prose)
    middle = sum(span) / len(text)
    words = sorted(
        WORD.finditer(prose), key=lambda word: (len(word[0]) < 4, abs(sum(word.span()) / len(prose) - middle))
    )
    for word in words:
        if is_unspaced(word[0][0]):  # most words have two characters
            found.append(prose[word.start() : word.end() + 1])
        elif len(word[0]) > 1:
            found.append(word[0])
    trimmed = dict.fromkeys(x.strip(" .,:;!?。，：；！？") for x in found)
    return [x for x in trimmed if is_term(x, syntax)][:_PROPOSED]

"""Makes a model follow the glossary when it translates or resyncs."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cat_lsp.features.markup.masked_text import StandIns
from cat_lsp.inference.ask import Ask
from cat_lsp.memory.terms.glossary import Glossary, Occurrence, Rule, Term
from cat_lsp.text.positions import Replacement, replaced
from cat_models.tasks import CannotAnswer, Infill, Resync, Task, Translate
from cat_text.languages.registry import language_for
from cat_text.seams import assembled


def obeying(ask: Ask, glossary: Glossary) -> Ask:
    """Wraps `ask` so that its translations and resyncs follow the glossary.

    A term is forced only where no answer has it, since a model's own choice comes inflected. A resync leaves alone what
    the translation did not follow before.
    """

    async def ask_with_terms(task: Task[Any]) -> list[Any]:
        answers = await ask(task)
        if not answers or not isinstance(task, Translate | Resync):
            return answers
        source = task.source if isinstance(task, Translate) else task.new_source
        old = _broken(glossary, task.old_source or source, task.target) if isinstance(task, Resync) else set()
        if obedient := [text for text in answers if _broken(glossary, source, text) <= old]:
            return obedient
        broken = _broken(glossary, source, answers[0]) - old
        places = [found for found in glossary.in_source(source) if found.wanted and broken.intersection(found.terms)]
        with suppress(CannotAnswer):
            return (places and await _forced(task, source, places, glossary, ask)) or answers
        return answers

    return ask_with_terms if glossary.terms else ask


def obeys(glossary: Glossary, source: str, target: str) -> bool:
    """Tells whether a translation has every term of its source, and no forbidden word."""
    return not _broken(glossary, source, target)


def final_article(text: str, language: str) -> re.Match[str] | None:
    """Finds an article at the end of the text that depends on the gender of the next word."""
    record = language_for(language)
    if not record.articles or not record.articles_agree:
        return None
    return re.search(rf"(?i)\b(?:{record.articles}) ?\Z", text)


def _broken(glossary: Glossary, source: str, target: str) -> set[Term]:
    places = (*glossary.unfollowed(source, target), *glossary.forbidden(source, target))
    return {term for found in places for term in found.terms}


async def _forced(
    task: Translate | Resync, source: str, places: list[Occurrence], glossary: Glossary, ask: Ask
) -> list[str]:
    """The model sees a stand-in for each term, which is written back as the term's translation."""
    standins = StandIns(source, *([task.old_source or "", task.target] if isinstance(task, Resync) else []))
    masked = replaced(source, [Replacement(x.start, x.end, standins.name(x.wanted[0].target)) for x in places])
    kept = {x.wanted[0].target for x in places if x.wanted[0].rule is Rule.KEEP}
    again = replace(task, source=masked) if isinstance(task, Translate) else replace(task, new_source=masked)
    wanted: Counter[str] = standins.counts(masked)
    for text in await ask(again):
        if standins.counts(text) == wanted:
            while found := standins.pattern.search(text):
                before, term, after = text[: found.start()], standins.atoms[found[0]], text[found.end() :]
                if not before and term not in kept and source[0].isupper():
                    term = term[0].upper() + term[1:]
                rest = standins.written(after)
                text = await _agreeing(source, before, term, rest, glossary.direction.target, ask) + after
            return [text]
    return []


async def _agreeing(source: str, before: str, term: str, after: str, language: str, ask: Ask) -> str:
    """`before` and the term, with the article that the term takes. A stand-in has no gender."""
    if found := final_article(before, language):
        head = before[: found.start()]
        for (article,) in await ask(Infill(source, (head, f" {term}{after}"), 3)):
            if re.fullmatch(language_for(language).articles, article, re.IGNORECASE):
                return assembled((head, f" {term}"), [article])
    return before + term

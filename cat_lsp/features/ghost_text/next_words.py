"""The rules by which a model's next words become ghost text. It is taken unread, so it keeps quiet when unsure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cat_lsp.features.completion.words import CompletionContext, starts_alike
from cat_lsp.features.glossary.enforce_terms import final_article
from cat_lsp.features.reuse.memory_matches import term_completions
from cat_lsp.memory.terms.glossary import Glossary, Occurrence
from cat_lsp.text import elision
from cat_lsp.text.positions import Replacement, replaced
from cat_lsp.text.sentences import is_finished
from cat_models.tasks import Candidate
from cat_text.languages.registry import language_for
from cat_text.letters import is_unspaced

_TERM_LETTERS = 3  # that mark the start of a term, whatever the model expects
_TERM_EXPECTED = 0.1  # how likely a term must be at the cursor for fewer letters to do


def can_apply(asked: CompletionContext, before: str, after: str) -> bool:
    """Whether words may be added between two characters of the buffer."""
    if after.isalnum() and before.isalnum() and not is_unspaced(after):
        return False
    return bool(asked.task.typed) or not (is_finished(asked.task.left.rstrip()) or before in tuple(",;:"))


def is_pinyin(asked: CompletionContext, locale: str) -> bool:
    """Whether the typed letters stand for characters, which ghost text cannot put in their place."""
    return language_for(locale).pinyin_is_usual and asked.task.pinyin and bool(asked.task.typed)


def sure_word(asked: CompletionContext, chances: Mapping[str, float], locale: str) -> str:
    """Picks the likeliest word, if it is likely enough and is not typed in full already."""
    word = max(chances, key=chances.__getitem__, default="")
    if not word or word == asked.task.typed or chances[word] < language_for(locale).ghost_text_threshold:
        return ""
    return word


def owed_terms(asked: CompletionContext, glossary: Glossary, turned: Glossary) -> list[Occurrence]:
    """Lists the terms of the source that the translation has yet to use. `turned` is the glossary for the way back."""
    source, written = asked.task.source, f"{asked.task.left} {asked.task.right}"
    wanted = [found for found in glossary.in_source(source) if found.wanted]
    if not wanted:
        return []
    lacking = {found.terms for found in glossary.unfollowed(source, written)}
    uses = Counter(term.source for found in turned.in_source(written) for term in found.terms)
    owed = []
    for at, found in enumerate(wanted):
        earlier = sum(other.terms == found.terms for other in wanted[:at])
        if found.terms in lacking or earlier >= max(sum(uses[term.target] for term in found.wanted), 1):
            owed.append(found)
    return owed


def begun_term(asked: CompletionContext, glossary: Glossary, owed: Sequence[Occurrence]) -> tuple[str, bool]:
    """Finds the rest of an owed term that the writer may have begun, from the typed letters on.

    It also tells whether the writer has plainly begun it.
    """
    for text, term in term_completions(asked, glossary).items():
        has_first_word = len(text) < len(term.target)
        if any(term in found.wanted for found in owed) and (asked.task.typed or has_first_word):
            return text, has_first_word or len(asked.task.typed) >= _TERM_LETTERS
    return "", False


def with_terms_hidden(asked: CompletionContext, owed: Sequence[Occurrence]) -> CompletionContext:
    """Puts a stand-in for each owed term, so that the model cannot write a word of its own for it."""
    names = [Replacement(found.start, found.end, asked.standins.name(found.wanted[0].target)) for found in owed]
    return replace(asked, task=replace(asked.task, source=replaced(asked.task.source, names)))


def expects_term(asked: CompletionContext, found: Sequence[Candidate], term: str) -> bool:
    """Tells whether the model finds the term's stand-in likely enough at the cursor."""
    atoms = asked.standins.atoms
    return any(atoms.get(word, "").lower() == term.lower() and chance >= _TERM_EXPECTED for word, _, chance in found)


def written(asked: CompletionContext, phrase: str, locale: str) -> str:
    """Writes out the stand-ins of the model's phrase. It stops before one that is not to come."""
    task, standins = asked.task, asked.standins
    unwritten = standins.counts(task.source) - standins.counts(f"{task.left} {task.right}")
    for name in standins.pattern.finditer(phrase):
        before = phrase[: name.start()]
        # A stand-in has no gender, so the article that the model gives a hidden word is a guess.
        article = final_article(before, locale)
        if article and standins.atoms.get(name[0], "")[:1].isalpha():
            phrase = before[: article.start()].rstrip()
            break
        if not unwritten[name[0]]:
            phrase = before.rstrip()
            break
        unwritten[name[0]] -= 1
    text = standins.written(phrase)
    starts_sentence = not task.left.strip() and asked.link and asked.link.texts[0][:1].isupper()
    if starts_sentence and standins.pattern.match(phrase) and text.islower() and text[0].isalpha():
        return text[0].upper() + text[1:]
    return text


def allowed_part(asked: CompletionContext, phrase: str, glossary: Glossary) -> str:
    """Keeps the phrase up to its first forbidden word."""
    left = asked.task.left
    starts = [found.start for found in glossary.forbidden(asked.task.source, left + phrase) if found.end > len(left)]
    if not starts:
        return phrase
    return elision.without_open_end(phrase[: max(min(starts) - len(left), 0)].rstrip(), glossary.direction.target)


def untyped_part(asked: CompletionContext, phrase: str, after: str) -> str:
    """Gives what the phrase adds in front of the character `after`. Ghost text cannot replace letters."""
    task = asked.task
    if len(phrase) <= len(task.typed) or not phrase.startswith(task.typed) or starts_alike(phrase, task.right):
        return ""
    needs_space = after.isalnum() and not is_unspaced(after) and not phrase.endswith(elision.APOSTROPHES)
    return phrase[len(task.typed) :] + (" " if needs_space else "")

"""Terms, and where a sentence has them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache

from cat_lsp.formats.inline.protected import blanked
from cat_lsp.text.inflection import bases, folded, lemmas, root
from cat_models.tasks import Direction
from cat_text.letters import UNIT, WORD, is_unspaced


class Rule(Enum):
    """What a term asks of a translation."""

    USE = ""
    FORBIDDEN = "forbidden"  # the target must not be used for the source; with no source, not at all
    KEEP = "do-not-translate"  # the target is the source


@dataclass(frozen=True)
class Term:
    """One entry of a glossary."""

    source: str
    target: str
    rule: Rule = Rule.USE
    note: str = ""
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Occurrence:
    """A place in a sentence, and the terms that are listed for its words."""

    start: int
    end: int
    terms: tuple[Term, ...]  # any of those that are not forbidden will do

    @property
    def wanted(self) -> list[Term]:
        return [term for term in self.terms if term.rule is not Rule.FORBIDDEN]


class _Phrases:
    """Finds phrases in any of their forms. Of two that overlap, the first and then the longer counts."""

    def __init__(self, phrases: Iterable[tuple[str, Term]], language: str) -> None:
        self._language = language
        self._by_first_word = defaultdict[str, list[tuple[list[str], Term]]](list)
        for phrase, term in phrases:
            if words := [word for word in UNIT.findall(phrase) if word != "-"]:
                for lemma in lemmas(words[0], language):
                    self._by_first_word[lemma].append((words, term))
        self._starting, self.within = lru_cache(maxsize=50_000)(self._started), lru_cache(maxsize=8)(self._found)

    def _started(self, word: str) -> list[tuple[list[str], Term]]:
        return [each for base in sorted(bases(word, self._language)) for each in self._by_first_word.get(base, ())]

    def _found(self, text: str) -> list[Occurrence]:
        if not self._by_first_word or not any(map(self._starting, UNIT.findall(text := blanked(text, "\ufffc")))):
            return []
        words = [word for word in UNIT.finditer(text) if word[0] != "-"]
        found, at = [], 0
        while at < len(words):
            fitting = defaultdict[int, dict[Term, None]](dict)
            for phrase, term in self._starting(words[at][0]):
                here = [word[0] for word in words[at : at + len(phrase)]]
                if len(here) == len(phrase) and all(self._is_form(*x, term) for x in zip(here, phrase, strict=True)):
                    fitting[len(phrase)][term] = None
            length = max(fitting, default=1)
            if fitting:
                found.append(Occurrence(words[at].start(), words[at + length - 1].end(), tuple(fitting[length])))
            at += length
        return found

    def _is_form(self, word: str, listed: str, term: Term) -> bool:
        """A name or an acronym keeps its capitals: `IT` is not `it`."""
        is_name = not listed.islower() and (term.rule is Rule.KEEP or (len(listed) > 1 and listed.isupper()))
        if is_name:
            return word in (listed, listed + "s")
        return not bases(word, self._language).isdisjoint(lemmas(listed, self._language))


class Glossary:
    """Finds the terms of one direction in sources, and tells whether translations follow them."""

    def __init__(self, terms: Iterable[Term], direction: Direction) -> None:
        self.terms, self.direction = tuple(dict.fromkeys(terms)), direction
        self._sources = _Phrases(((term.source, term) for term in self.terms), direction.source)
        self._targets = _Phrases(((term.target, term) for term in self.terms), direction.target)
        self._forbids = any(term.rule is Rule.FORBIDDEN for term in self.terms)

    def turned(self) -> "Glossary":
        """Makes the glossary for writing the source from the target."""
        terms = (Term(t.target, t.source, t.rule, t.note, t.origin) for t in self.terms if t.rule is not Rule.FORBIDDEN)
        return Glossary(terms, Direction(self.direction.target, self.direction.source))

    def in_source(self, source: str) -> list[Occurrence]:
        """Finds the terms in a source. Code, link targets and placeholders hold no terms."""
        return self._sources.within(source)

    def unfollowed(self, source: str, target: str) -> list[Occurrence]:
        """Lists the terms of `source`, each once, for which `target` has none of the listed translations."""
        wanted = {found.terms: found for found in reversed(self.in_source(source)) if found.wanted}
        return [found for found in reversed(wanted.values()) if not any(self._has(target, t) for t in found.wanted)]

    def forbidden(self, source: str, target: str) -> list[Occurrence]:
        """Finds the forbidden words in `target`. A word that another term of this source asks for is allowed."""
        present = {term for found in self.in_source(source) for term in found.terms}
        places = []
        for found in self._targets.within(target) if self._forbids else ():
            terms = tuple(term for term in found.terms if term in present or not term.source)
            if terms and all(term.rule is Rule.FORBIDDEN for term in terms):
                places.append(Occurrence(found.start, found.end, terms))
        return places

    def _has(self, target: str, term: Term) -> bool:
        """Generously: its words may be inflected, stand apart, or be parts of a compound."""
        if term.rule is Rule.KEEP:
            return "".join(term.target.split()).casefold() in "".join(target.split()).casefold()
        text, words = folded(target), WORD.findall(term.target)
        if any(map(is_unspaced, term.target)) or not words:
            return "".join(folded(term.target).split()) in "".join(text.split())
        language = self.direction.target
        forms = {base for word in WORD.findall(target) for base in bases(word, language)}
        return all(
            not forms.isdisjoint(lemmas(word, language)) or (len(word) > 3 and root(word, language) in text)
            for word in [word for word in words if len(word) > 2] or words
        )

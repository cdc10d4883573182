"""Finds the stretches of a sentence that are in the pair's other language. It needs no model."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.protected import Role, protected_spans
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.text.lexicon import lexicon
from cat_text.languages.registry import ENGLISH, language_for
from cat_text.letters import UNSPACED, is_unspaced

Span = tuple[int, int]
_WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:['’](?=\w)|['’](?<=\b\w.)(?= ))?")
_QUOTED = re.compile(
    r'"[^"]*"|„[^“”"]*[“”"]|“[^”]*”|«[^»]*»|»[^«]*«|‘[^’]*’|「[^」]*」|《[^》]*》|\([^()]*\)|（[^）]*）'
)


@dataclass(frozen=True)
class Costs:
    """The weights of the search for foreign stretches, in nats of evidence for the other language."""

    switch: float = 2.6  # each change of language; lower finds shorter stretches, and more false ones
    joined: float = 20.0  # more for a change at an apostrophe or a hyphen
    most: float = 8.0  # that one word can give
    doubt: float = 1.0  # what each foreign word pays
    hinted: float = 6.5  # what a stretch needs for a hint


_COSTS = Costs()


@dataclass(frozen=True)
class Stretch:
    """A run of words that seem to be in the other language."""

    span: Span
    evidence: float
    has_grammar: bool  # a common word of the other language, and not only nouns that might be borrowed
    words: tuple[str, ...]


@lru_cache(maxsize=1000)
def stretches(
    text: str, own: str, other: str, costs: Costs = _COSTS, syntax: InlineSyntax = ALL_MARKUP
) -> tuple[Stretch, ...]:
    """Finds the runs of words in the other language, by Viterbi's algorithm.

    Code, names and quotations belong to neither language.
    """
    matches, evidence = _evidence(text, own, other, costs, syntax)
    best: list[tuple[float, tuple[bool, ...]]] = [(0.0, ()), (-costs.switch / 2, ())]
    for i, gain in enumerate(evidence):
        switch = costs.switch
        if i and _joins(text, matches[i - 1], matches[i]):
            switch += costs.joined
        doubt = costs.doubt if gain else 0.0
        stay, go = max(best[0], (best[1][0] - switch, best[1][1])), max(best[1], (best[0][0] - switch, best[0][1]))
        best = [(stay[0], (*stay[1], False)), (go[0] + gain - doubt - 0.01, (*go[1], True))]
    path = max(best[0], (best[1][0] - costs.switch / 2, best[1][1]))[1]
    found = []
    for run in (list(run) for foreign, run in groupby(range(len(path)), path.__getitem__) if foreign):
        # A name at the edge of a stretch stays out of it, unless it is joined on.
        joined = {j for i in run[1:] if _joins(text, matches[i - 1], matches[i]) for j in (i - 1, i)}
        if sure := [i for i in run if evidence[i] or i in joined]:
            found.append(_stretch(matches, evidence, range(sure[0], sure[-1] + 1), other))
    return tuple(found)


def likeliest(text: str, own: str, other: str, syntax: InlineSyntax = ALL_MARKUP) -> list[Span]:
    """Finds the foreign words of a sentence that its writer calls mixed.

    Where none looks foreign, it takes the least native ones.
    """
    for costs in (_COSTS, Costs(switch=1.0, doubt=0.3), Costs(switch=0.0, doubt=0.0)):
        if found := stretches(text, own, other, costs, syntax):
            surest = max(stretch.evidence for stretch in found)
            return [s.span for s in found if s.evidence >= min(surest, _COSTS.hinted)]
    return []


def hinted(text: str, own: str, other: str, counterpart: str, syntax: InlineSyntax = ALL_MARKUP) -> list[Span]:
    """Finds the stretches that are foreign beyond doubt.

    A term that the other side has too is borrowed, not forgotten.
    """
    if not _is_recognised(own) or not _is_recognised(other):
        return []
    found = stretches(text, own, other, syntax=syntax)
    native = len(_WORD.findall(text)) - sum(len(stretch.words) for stretch in found)
    return [
        stretch.span
        for stretch in found
        if native
        and stretch.evidence >= _COSTS.hinted
        and (stretch.has_grammar or not any(word[:5] in counterpart.lower() for word in stretch.words))
        and (stretch.has_grammar or not counterpart or not language_for(other).lends_words)
    ]


def _is_recognised(language: str) -> bool:
    """Whether its words can be told from others, by a list of them or by an unspaced script of its own."""
    record = language_for(language)
    return bool(lexicon(language)) or (record.owns_script and not record.spaces_words)


def _joins(text: str, before: re.Match[str], after: re.Match[str]) -> bool:
    between = text[before.end() : after.start()]
    return between == "-" or (before[0][-1] in "'’" and not between.strip())


def _evidence(
    text: str, own: str, other: str, costs: Costs, syntax: InlineSyntax
) -> tuple[list[re.Match[str]], list[float]]:
    spans = protected_spans(text, syntax)
    apart = [(s.partner if s.role is Role.CLOSE else s.start, s.end) for s in spans]
    apart += [m.span() for m in _QUOTED.finditer(text) if 2 * len(m[0]) < len(text) + 40 and len(m[0]) < len(text) - 3]
    hidden = [(s.start, s.end) for s in spans]
    matches = [m for m in _WORD.finditer(text) if not any(a <= m.start() < b for a, b in hidden)]
    evidence = []
    for i, match in enumerate(matches):
        word = match[0].rstrip("'’")
        gain = max(min(_log_ratio(word.lower(), own, other), costs.most), -costs.most)
        starts = not i or text[matches[i - 1].end() : match.start()].strip()[-1:] in tuple(".!?:")
        capital = word != word.lower() and word != "I" and not (starts and word == word.capitalize())
        noun = capital and word == word.capitalize() and any(_is_noun(word.lower(), x) for x in (own, other))
        if not word.isalpha() or (capital and not noun) or any(a <= match.start() < b for a, b in apart):
            gain = min(gain, 0.0) if not capital else 0.0
        evidence.append(gain)
    return matches, evidence


@lru_cache(maxsize=50_000)
def _is_noun(word: str, language: str) -> bool:
    """Whether a word has its capital as a noun of the language, and not as a name."""
    if not language_for(language).capitalises_nouns:
        return False
    known, english = lexicon(language), lexicon(ENGLISH.code)
    if not known or not english:
        return False
    return known.log_prob(word) > english.log_prob(word) + 3 and (word in known.words or len(word) > 8)


@lru_cache(maxsize=50_000)
def _log_ratio(word: str, own: str, other: str) -> float:
    def log_prob(language: str) -> float:
        if is_unspaced(word[0]) == language_for(language).spaces_words:
            return -17.0 if language == own and not is_unspaced(word[0]) else -1000.0  # Chinese borrows Latin words
        known = lexicon(language)
        return known.log_prob(word) if known else -min(2.0 * len(word), 15.0)

    return log_prob(other) - log_prob(own)


def _stretch(matches: list[re.Match[str]], evidence: list[float], run: range, other: str) -> Stretch:
    words, known = tuple(matches[i][0].lower().rstrip("'’") for i in run), lexicon(other)
    grammar = any(
        is_unspaced(word[0]) or (known and known.is_common(word) and evidence[i] > 3)
        for i, word in zip(run, words, strict=True)
    )
    return Stretch((matches[run[0]].start(), matches[run[-1]].end()), sum(evidence[i] for i in run), grammar, words)

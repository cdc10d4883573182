"""Keeps a model's fragments and misspellings out of its suggestions. It spells by pieces, and may stop after any."""

import re
from collections.abc import Callable, Sequence

from cat_lsp.text import elision
from cat_lsp.text.lexicon import Lexicon, lexicon
from cat_models.tasks import Candidate, Complete
from cat_text.letters import is_unspaced

_FAR_BEHIND = 5.0  # nats below the best word. Less drops rare words that no list has, and more lets in misspellings.
_SHORT = 4  # letters; a longer start of a better word is often a word too, as Menschenrecht is
# The count in a hundred million that a word of one, two or three letters needs, since lists have such fragments too.
_LEAST_COUNT = {1: 40_000, 2: 1000, 3: 200}


def whole_words(
    found: Sequence[Candidate], task: Complete, language: str, apostrophe: str, is_used: Callable[[str], bool]
) -> list[Candidate]:
    """Keeps the candidates that are words, with the apostrophe that an elision needs. `found` has the best first."""
    known, in_source = lexicon(language), set(re.findall(r"(?<![\w'’])\w+", task.source))
    may_elide = not task.left.endswith("-") and not task.right.startswith(elision.APOSTROPHES)
    kept = []
    for rank, (word, score, chance) in enumerate(found):
        spelt = elision.completed(word, language, apostrophe) if may_elide and word not in in_source else word
        is_known = word in in_source or not word.isalpha() or is_unspaced(word[0]) or _is_listed(word, known)
        if spelt != word or is_known or is_used(word):
            kept.append((spelt, score, chance))
            continue
        is_start = any(better.startswith(word) for better, _, _ in found[:rank])
        is_far = score < found[0][1] - _FAR_BEHIND
        # With no list, most real words that are far behind would be lost too.
        is_doubtful = (is_far or (is_start and len(word) <= _SHORT)) if known else (is_start and is_far)
        if not is_doubtful:
            kept.append((word, score, chance))
    return kept


def _is_listed(word: str, known: Lexicon | None) -> bool:
    return known is not None and known.words.get(word.lower(), 0) >= _LEAST_COUNT.get(len(word), 1)

"""How likely a word is in a language, from the counts that `cat-train lexicon` writes."""

import gzip
import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

VERSION = 1
_SPELT = 0.05  # the share of running words that the list lacks, and whose spelling has to tell


@dataclass(frozen=True)
class Lexicon:
    """The word counts and the spelling of one language."""

    words: dict[str, int]  # in lower case, each with its count in a hundred million
    spelling: dict[str, int]  # for three letters, the last one's cost in tenths of a nat; for two, that of any other

    def log_prob(self, word: str) -> float:
        cost = sum(self.spelling.get(three) or self.spelling.get(three[:2], 40) for three in trigrams(word)) / 10
        return math.log(self.words.get(word, 0) / 1e8 + _SPELT * math.exp(-min(cost, 200)))

    def is_common(self, word: str) -> bool:
        """Tells whether it is an article, a pronoun or the like, which nobody borrows."""
        return self.words.get(word, 0) > 40_000


def trigrams(word: str) -> list[str]:
    padded = f"  {word} "
    return [padded[i : i + 3] for i in range(len(word) + 1)]


@cache
def lexicon(language: str) -> Lexicon | None:
    """Loads a language's lexicon, if one is shipped."""
    held = _shipped()["languages"].get(language.partition("-")[0])
    return Lexicon(held["words"], held["spelling"]) if held else None


@cache
def _shipped() -> Any:
    return json.loads(gzip.decompress((files("cat_models.weights") / "lexicon.json.gz").read_bytes()))

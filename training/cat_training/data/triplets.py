"""Initial translations for Bi-sync's basic edits (Xu et al. 2022): each is a right translation, spoilt in one way.

Both kinds of deletion use stand-ins. The paper fills gaps with a trained model; here a gap gets what follows the same
word elsewhere in the text. For its WikiAtomicEdits model, a sentence gets an aside from another sentence.
"""

import re
from collections.abc import Iterable
from random import Random

from cat_models.resync.edit_mt import Tags
from cat_text.letters import UNSPACED

KINDS = {
    "insertion": Tags(inserts=True),
    "substitution": Tags(substitutes=True),
    "deletion1": Tags(deletes=True),
    "deletion2": Tags(deletes=True),
    "copy": Tags(),
}
_CHUNK = re.compile(rf"\s*(?:[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]*[^\s{UNSPACED}.,;:!?]|\S)")
_ASIDE = re.compile(r", [^,.;:()!?]{4,60}(?=[,.])| \([^()]{3,50}\)|，[^，。；：]{3,14}(?=[，。])")


def chunks(text: str) -> list[str]:
    """Words and marks, each with the space before it."""
    return _CHUNK.findall(" " + text)


def with_gaps(text: str, random: Random, share: float) -> list[str | None]:
    """Replaces about `share` of the words with None, in runs of up to five."""
    kept: list[str | None] = [*chunks(text)]
    wanted = max(round(share * len(kept)), 1) if len(kept) > 1 else 0
    while (missing := wanted - kept.count(None)) > 0:
        size = random.randint(1, min(missing, 5))
        start = random.randrange(len(kept) - size + 1)
        kept[start : start + size] = [None] * size
    return kept


def shortened(text: str, random: Random, most: float = 0.5) -> str:
    return "".join(filter(None, with_gaps(text, random, random.uniform(0.1, most)))).strip()


class Padding:
    """What one language's text offers for making a sentence longer."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._after: dict[str, list[list[str]]] = {}
        self._asides: list[str] = []
        for text in texts:
            self._asides += _ASIDE.findall(text)
            words = chunks(text)
            for i, word in enumerate(words[:-2]):
                self._after.setdefault(word, []).append(words[i + 1 : min(i + 6, len(words) - 1)])

    def filled(self, text: str, random: Random) -> str:
        words = chunks(text)
        places = [i for i, word in enumerate(words) if word in self._after]
        count = min(len(places), random.randint(1, 1 + len(words) // 8))
        for i in sorted(random.sample(places, count), reverse=True):
            words[i + 1 : i + 1] = random.choice(self._after[words[i]])[: random.randint(1, 5)]
        return "".join(words).strip()

    def with_aside(self, text: str, random: Random) -> str:
        if not self._asides:
            return self.filled(text, random)
        place = random.choice([m.start() for m in re.finditer(r"[,.;:!?](?!\w)|[，。；]", text)] or [len(text)])
        return text[:place] + random.choice(self._asides) + text[place:]

"""Finds the baselines of a pair that was renamed, by its texts."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from cat_lsp.bitext.links import Link, Side, Texts
from cat_lsp.bitext.squeezed_text import squeezed

_SAMPLE = 20  # sentences of each side
_ENOUGH = 0.5  # more than this share of them must still be there, on both sides


class Abandoned:
    """Holds the stored baselines whose files are gone. They are read when first needed, and once."""

    def __init__(self, stored: Iterable[tuple[Path, Sequence[Link]]]) -> None:
        self._stored = stored

    def like(self, texts: Texts) -> Path | None:
        """Finds where the baselines of these texts are."""
        whole = [squeezed(text) for text in texts] if self._samples else []
        best, found = _ENOUGH, None
        for path, samples in self._samples.items():
            share = _share(samples[1], whole[1])
            if share > best and (share := min(share, _share(samples[0], whole[0]))) > best:
                best, found = share, path
        return found

    @cached_property
    def _samples(self) -> dict[Path, list[list[str]]]:
        return {path: [_sample(links, side) for side in Side] for path, links in self._stored}


def _sample(links: Sequence[Link], side: Side) -> list[str]:
    texts = [link.texts[side] for link in links if link.texts[side] and link.has_prose]
    return [squeezed(text) for text in texts[:: len(texts) // _SAMPLE + 1]]


def _share(sample: list[str], text: str) -> float:
    return sum(sentence in text for sentence in sample) / max(len(sample), 1)

"""Text to token ids and back."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from sentencepiece import SentencePieceProcessor

from cat_models.decoder.missing_letters import UNKNOWN, missing_letters
from cat_text.letters import UNIT, WORD, is_unspaced, spellings, untyped


@dataclass(frozen=True)
class Piece:
    """A token, and the stretch of the text that it stands for."""

    token: int
    start: int
    end: int


@dataclass(frozen=True)
class Tokenizer:
    """Splits one side's text into pieces, and knows the id of each."""

    splitter: SentencePieceProcessor
    ids: dict[str, int]

    def pieces(self, text: str) -> list[Piece]:
        found, unknown = self.splitter.encode_as_offset_mapping(text), self.ids["<unk>"]
        return [
            Piece(self.ids.get(p, unknown), *span) for p, span in zip(found["pieces"], found["offsets"], strict=True)
        ]


class Vocabulary:
    """A model's tokens, set to write one language."""

    def __init__(self, source: Tokenizer, target: Tokenizer, *, language: str, start: int, end: int, size: int) -> None:
        self._source, self._target = source, target
        self.language, self.start, self.end = language, start, end
        self.unknown = target.ids["<unk>"]
        # What each token writes; nothing for the end, for padding and for other control tokens.
        self.texts = [""] * size
        for piece, token in self._target.ids.items():
            if piece not in ("<pad>", "</s>", "<s>") and not piece.startswith(">>"):
                self.texts[token] = UNKNOWN if token == self.unknown else piece.replace("▁", " ")
        self.continuations = lru_cache(maxsize=2000)(self._continuations)

    def source_pieces(self, text: str, prompt: str = "") -> list[Piece]:
        """Splits a source. The prompt and the end token are added, and have no width in `text`."""
        if prompt.startswith(">>"):
            lead = [self._source.ids[prompt]] if prompt in self._source.ids else []
        else:
            lead = [piece.token for piece in self._source.pieces(prompt)]
        pieces = self._source.pieces(text)
        return [*(Piece(token, 0, 0) for token in lead), *pieces, Piece(self.end, len(text), len(text))]

    def target_pieces(self, text: str) -> list[Piece]:
        return self._target.pieces(text)

    def decode(self, tokens: Iterable[int]) -> str:
        return "".join(self.texts[token] for token in tokens)

    @cached_property
    def ends_word(self) -> list[bool]:
        """Whether each token ends the word before it."""
        return [t != UNKNOWN and (not WORD.match(t) or is_unspaced(t[0])) for t in self.texts]

    def _continuations(self, typed: str, spaced: bool) -> tuple[list[int], list[tuple[str, str]]]:
        """The tokens of letters, with or without a space in front, that agree with `typed`.

        Gives their ids, and for each its letters and what it leaves of `typed`.
        """
        fits = [(token, text, untyped(typed, text)) for token, text in self._by_initial[spaced, typed[:1]]]
        if spaced and "▁" in self._target.ids:
            fits.append((self._target.ids["▁"], "", typed))
        kept = [(token, (text, rest)) for token, text, rest in fits if rest is not None]
        return [token for token, _ in kept], [spelt for _, spelt in kept]

    @cached_property
    def _by_initial(self) -> dict[tuple[bool, str], list[tuple[int, str]]]:
        index: dict[tuple[bool, str], list[tuple[int, str]]] = defaultdict(list)
        missing = [(self.unknown, letter) for letter in missing_letters(self.language)]
        for token, text in [*enumerate(self.texts), *missing]:
            letters = text.removeprefix(" ")
            if letters and not WORD.sub("", letters):
                for initial in {"", *(spelling[0] for spelling in spellings(letters[0]))}:
                    index[text != letters, initial].append((token, letters))
        return index


def word_runs(text: str, pieces: list[Piece]) -> list[tuple[int, int]]:
    """Groups tokens so that no group ends inside a word. The last token is a group of its own."""
    ends = {match.end() for match in UNIT.finditer(text)}
    cuts = [
        i + 1
        for i, piece in enumerate(pieces[:-2])
        if piece.end in ends and piece.end > piece.start and pieces[i + 1].end > pieces[i + 1].start
    ]
    bounds = sorted({0, *cuts, len(pieces) - 1, len(pieces)})
    return [(bounds[i], bounds[i + 1]) for i in range(len(bounds) - 1)]

"""How each architecture's texts become an example. The served searches read the same layouts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Indel

from cat_models.bilingual.dual_decoder import interleaved
from cat_models.completion.word_prediction import masked_context, word_tokens
from cat_models.decoder.adapters import LONGEST_GAP, Mark
from cat_models.decoder.translator import Reader
from cat_models.resync.edit_mt import Tags, edit_input
from cat_training.data.gwlan import Case
from cat_training.train.examples import Example, Targets, written


def translation(model: Reader, source: str, target: str, ordered: bool = True) -> Example:
    """Makes an example of plain translation. Trans-NPE is not `ordered`: its decoder gets no positions."""
    vocabulary = model.vocabulary
    example = written(model.source_tokens(source), [vocabulary.start], [*model.target_tokens(target), vocabulary.end])
    return example if ordered else replace(example, positions=[0] * len(example.tokens))


def word_prediction(model: Reader, cases: Sequence[Case]) -> Example:
    """Makes one example of cases that share their contexts. Each word branches from the mask, and sees no other."""
    tokens, mask = masked_context(model, cases[0].left, cases[0].right)
    size, positions = len(tokens), list(range(len(tokens)))
    branches: dict[str, list[int]] = {}
    words: Targets = []
    for case in cases:
        spelt = word_tokens(model, case.word)
        if case.word not in branches:
            branches[case.word] = list(range(len(tokens), len(tokens) + len(spelt)))
            tokens, positions = [*tokens, *spelt], [*positions, *range(mask + 1, mask + 1 + len(spelt))]
        words += zip([mask, *branches[case.word]], [*spelt, model.vocabulary.end], strict=True)
    sees = np.zeros((len(tokens), len(tokens)), dtype=bool)
    sees[:size, :size] = sees[:, : mask + 1] = True
    for branch in branches.values():
        sees[np.ix_(branch, branch)] = np.tri(len(branch))
    return Example(model.source_tokens(cases[0].source), tokens, words, positions=positions, sees=sees)


def edit_mt(model: Reader, source: str, initial: str, target: str, tags: Tags, old_source: str | None) -> Example:
    """Makes an example for Edit-MT. The tags of a copy say all, so it has no text."""
    vocabulary = model.vocabulary
    text = [*model.target_tokens(target), vocabulary.end] if any(tags) else []
    example = written(edit_input(model, source, initial, old_source), [vocabulary.start, *tags.marks], text)
    return replace(example, labels={"tag": [(i, int(does)) for i, does in enumerate(tags)]})


def levt(model: Reader, source: str, initial: str, target: str, initial_deletion: bool) -> Example:
    """Makes an example for LevT: three texts, blind to each other, to delete from, open gaps in and fill."""
    before, after = ([model.vocabulary.start, *model.target_tokens(text)] for text in (initial, target))
    blocks = Indel.editops(before[1:], after[1:]).as_matching_blocks()
    kept = {0: 0} | {b.a + i + 1: b.b + i + 1 for b in blocks for i in range(b.size)}
    places = list(kept.values())
    texts = [before if initial_deletion else [], [after[i] for i in places]]
    texts.append([token if i in places else int(Mark.MASK) for i, token in enumerate(after)])
    owners = np.repeat(range(3), [len(text) for text in texts])
    first, second = len(texts[0]), len(texts[0]) + len(texts[1])
    gaps = np.diff([*places, len(after)]) - 1
    return Example(
        model.source_tokens(source),
        [token for text in texts for token in text],
        [(second + i - 1, token) for i, token in enumerate(after) if i not in places],
        {
            "delete": [(i, int(i not in kept)) for i in range(first)],
            "gap": [(first + i, min(int(gap), LONGEST_GAP)) for i, gap in enumerate(gaps)],
        },
        [position for text in texts for position in range(len(text))],
        owners[:, None] == owners,
        refill=slice(second, len(owners)),
    )


def dual(model: Reader, source: str, first: Sequence[int], second: Sequence[int], coupled: bool) -> Example:
    """Makes an example for the dual decoder. Decoders that are not `coupled` are the independent baseline."""
    wanted = interleaved(first, second, model.vocabulary.end)
    places = np.arange(len(wanted))
    return Example(
        model.source_tokens(source),
        [model.vocabulary.start, int(Mark.SECOND), *wanted[:-2]],
        [(i, token) for i, token in enumerate(wanted) if i // 2 <= len((first, second)[i % 2])],
        positions=(places // 2).tolist(),
        sees=None if coupled else (places[:, None] >= places) & (places[:, None] % 2 == places % 2),
        second=(places % 2).tolist(),
    )

"""GWLAN's tables (Li et al. 2021): accuracy by context, and with noisy contexts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from random import Random

from tqdm import tqdm

from cat_models.catalogue.prepare import prepare
from cat_models.completion.blend import Completer
from cat_models.completion.table import Table, words
from cat_models.completion.word_search import WordSearchConfig, grow_words
from cat_models.decoder.network import MAX_TOKENS
from cat_models.decoder.translator import Translator
from cat_models.decoder.tree import PrefixTree
from cat_models.tasks import Complete, Direction
from cat_text.languages.registry import language_for
from cat_training.data.gwlan import CONTEXTS, Case, with_noise
from cat_training.data.material import Material
from cat_training.model_names import Named

System = Callable[[Complete], str]
Scores = dict[str, dict[str, float]]


def completion_task(row: dict[str, str], direction: Direction) -> Complete:
    gap = " " if language_for(direction.target).spaces_words else ""
    return Complete(row["source"], row["left"] and row["left"] + gap, gap + row["right"], row["typed"], False)


def by_context(rows: list[dict[str, str]], direction: Direction, names: Sequence[str], material: Material) -> Scores:
    scores: Scores = {}
    for label, system, contexts in _systems(direction, names, material):
        for context in tqdm(contexts, desc=label):
            cases = [row for row in rows if row["context"] == context]
            scores.setdefault(label, {})[context] = _accuracy(system, cases, direction)
    return {label: each | {"mean": sum(each.values()) / len(each)} for label, each in scores.items()}


def by_noise(rows: list[dict[str, str]], direction: Direction, names: Sequence[str], material: Material) -> Scores:
    tables = material.table(direction.target, direction.source), material.table(direction.source, direction.target)
    cases = [Case(**row) for row in rows if row["context"] != "zero"]
    random = Random(0)
    noisy = {share: [asdict(with_noise(c, share, *tables, random)) for c in cases] for share in (0, 0.2, 0.4, 0.8)}
    return {
        label: {f"{share:.0%}": _accuracy(system, each, direction) for share, each in tqdm(noisy.items(), desc=label)}
        for label, system, _ in _systems(direction, names, material)[1:]
    }


def _accuracy(system: System, rows: list[dict[str, str]], direction: Direction) -> float:
    return 100 * sum(system(completion_task(row, direction)).lower() == row["word"] for row in rows) / max(len(rows), 1)


def _systems(direction: Direction, names: Sequence[str], material: Material) -> list[tuple[str, System, Sequence[str]]]:
    """The name `default` stands for what the server uses."""
    table = material.table(direction.source, direction.target)
    found: list[tuple[str, System, Sequence[str]]] = [("TransTable", partial(_trans_table, table), CONTEXTS)]
    for name in names:
        if name == "default":
            found.append(("The default blend", partial(_first, prepare(direction).completer), CONTEXTS))
            continue
        named = Named.of(name)
        model, separate = named.model(direction), [c for c in CONTEXTS if f"wpm-{c}" in named.tasks]
        if separate or "wpm" in named.tasks:
            label = "WPM-Sep" if separate else f"WPM-Joint ({named.name})"
            found.append((label, partial(_first, Completer(predictor=model)), separate or CONTEXTS))
        else:
            ordered = "trans-npe" not in named.tasks
            found.append(
                (f"Trans-{'PE' if ordered else 'NPE'} ({named.name})", partial(_next, model, ordered), CONTEXTS)
            )
    return found


def _first(completer: Completer, task: Complete) -> str:
    return next((word for word, *_ in completer.complete(task)), "")


def _trans_table(table: Table, task: Complete) -> str:
    """Of the source words' translations that fit the letters, the one that they are aligned to most often."""
    votes: Counter[str] = Counter()
    for word in words(task.source):
        votes.update(table.translations(word))
    return next((word for word, _ in votes.most_common() if task.fits(word)), "")


def _next(model: Translator, ordered: bool, task: Complete) -> str:
    """Trans-PE takes the word after the left context. Trans-NPE has no positions, and takes the mean of all states."""
    # As many decoders as tokens puts every token at position zero.
    tree = PrefixTree(model.network, [model.source_tokens(task.source)], model.pause, 1 if ordered else MAX_TOKENS)
    context = model.target_tokens(task.left if ordered else task.left + task.right)
    states = tree.states([context[:i] for i in range(len(context) + 1)])[0]
    first = model.allowed(model.network.head(states[-1:] if ordered else states.mean(0, keepdim=True))).log_softmax(-1)
    spaced = [(True,) if language_for(model.vocabulary.language).spaces_words else (True, False)]
    found = grow_words(model, tree, task.source, task.typed, [context], first, [0], spaced, WordSearchConfig(beam=8))
    return max(((each.log_prob, each.word) for each in found if task.fits(each.word)), default=(0, ""))[1]

"""Dual decoding's tables (Xu and Yvon 2021): mixed input, and two outputs of any other kind."""

from collections.abc import Sequence
from random import Random

from tqdm import tqdm

from cat_models.bilingual.dual_decoder import DualCosts, dual_decode, lost_words, oriented
from cat_models.decoder.missing_letters import respell
from cat_models.decoder.translator import Translator
from cat_models.tasks import Direction
from cat_text.letters import UNIT
from cat_training.data.corpus import Row
from cat_training.data.material import Material
from cat_training.data.phrases import Aligned, mixed
from cat_training.evaluate.gwlan import Scores
from cat_training.evaluate.scores import bleu, greedy
from cat_training.model_names import Named


def mixed_input(rows: list[Row], direction: Direction, names: Sequence[str], material: Material) -> Scores:
    """Scores both outputs for mixed sentences. A model that is no dual decoder translates them twice."""
    random, table = Random(0), material.table(direction.source, direction.target)
    inputs = [mixed(Aligned(table, row.texts), random) for row in rows]
    languages = direction.source, direction.target
    outputs: dict[str, list[tuple[str, str]]] = {"copy": [(text, text) for text in inputs]}
    for named in map(Named.of, names):
        if {"dual", "independent"} & set(named.tasks):
            way = oriented(direction)
            both = [_both(named.model(way), text, (way.target, way.source)) for text in tqdm(inputs, desc=named.name)]
            outputs[named.name] = [pair[::-1] for pair in both] if way == direction else both
        else:
            back, forth = named.model(direction.reversed), named.model(direction)
            outputs[named.name] = [(greedy(back, text), greedy(forth, text)) for text in tqdm(inputs, desc=named.name)]
    total = sum(len(UNIT.findall(text)) for text in inputs)
    return {
        label: {
            tag: bleu([pair[i] for pair in pairs], [r.texts[i] for r in rows], tag) for i, tag in enumerate(languages)
        }
        | {"lost %": 100 * sum(len(lost_words(text, pair)) for text, pair in zip(inputs, pairs, strict=True)) / total}
        for label, pairs in outputs.items()
    }


def triples(rows: list[Row], names: Sequence[str]) -> Scores:
    """Scores two languages written from one; or, with two columns, one translation from both ends."""
    source, first, second = *rows[0].languages[:2], rows[0].languages[-1]
    scores: Scores = {}
    for named in map(Named.of, names):
        model, backwards = named.model(Direction(source, first)), "bidirectional" in named.tasks
        pairs = [_both(model, row.texts[0], (first, second), backwards) for row in tqdm(rows, desc=named.name)]
        a, b = ([pair[i] for pair in pairs] for i in (0, 1))
        scores[named.name] = {
            f"first ({first})": bleu(a, [row.texts[1] for row in rows], first),
            f"second ({second})": bleu(b, [row.texts[-1] for row in rows], second),
        } | ({"consistency": bleu(a, b, first)} if backwards else {})
    return scores


def _both(model: Translator, text: str, languages: tuple[str, str], backwards: bool = False) -> tuple[str, str]:
    tokens = next(iter(dual_decode(model, text, DualCosts())), ((), ()))
    first, second = (
        respell(model.vocabulary.decode(each).strip(), text, language)
        for each, language in zip((tokens[0], tokens[1][:: -1 if backwards else 1]), languages, strict=True)
    )
    return first, second

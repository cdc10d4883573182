"""Scores of whole translations."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from cat_models.decoder.missing_letters import respell
from cat_models.decoder.translator import Translator
from cat_models.translate import beam_search


def bleu(outputs: Sequence[str], references: Sequence[str], language: str) -> float:
    return float(BLEU(trg_lang=language, force=True).corpus_score(outputs, [references]).score)


def chrf(outputs: Sequence[str], references: Sequence[str]) -> float:
    return float(CHRF().corpus_score(outputs, [references]).score)


def greedy(model: Translator, source: str) -> str:
    """Translates greedily. It gives nothing where the model does not finish."""
    tokens = next(iter(beam_search(model, source, 1, model.longest_target(source))), ())
    return respell(model.vocabulary.decode(tokens).strip(), source, model.vocabulary.language)

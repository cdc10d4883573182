"""`cat-train distil`: a larger model's translations, as training text for a smaller one."""

from collections.abc import Iterator, Sequence

import torch
from tqdm import tqdm

from cat_models.decoder.missing_letters import UNKNOWN, respell
from cat_models.decoder.translator import Translator
from cat_models.translate import is_sound
from cat_training.data.batch_translation import batches_by_length, likeliest, translations

_LENGTHS = 0.75, 1.8  # of a translation over its source's, in characters; outside them it lost or made up a part


@torch.inference_mode()
def distilled(teacher: Translator, sources: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each source with its translation, less those that the teacher plainly got wrong."""
    for batch in tqdm(batches_by_length(teacher, sources), desc="translations", mininterval=5):
        texts = [sources[i] for i in batch]
        for source, target in zip(texts, translations(teacher, texts, likeliest), strict=True):
            target = respell(target, source, teacher.vocabulary.language)
            is_whole = _LENGTHS[0] <= len(target) / len(source) <= _LENGTHS[1]
            if is_whole and target != source and UNKNOWN not in target and is_sound(target, source):
                yield source, target

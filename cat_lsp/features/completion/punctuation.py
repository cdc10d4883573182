"""The full-width marks of Chinese and Japanese, for a writer who types on a Latin keyboard."""

import re

from cat_text.languages.registry import language_for, pooled_characters
from cat_text.letters import UNSPACED

TYPED = tuple(pooled_characters(lambda language: language.punctuation.wide_forms))
_UNSPACED = re.compile(f"[{UNSPACED}]")


def wide_forms(mark: str, left: str, locale: str) -> list[str]:
    """Lists what may replace the mark just typed, the usual one first. `left` is the sentence up to the cursor."""
    if not _UNSPACED.search(left):
        return []
    return list(language_for(locale).punctuation.wide_forms.get(mark, ""))

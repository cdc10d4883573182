"""The full-width marks of Chinese and Japanese, for a writer who types on a Latin keyboard."""

import re

from cat_lsp.text.locales import bare
from cat_text.letters import UNSPACED

_WIDE = {
    "zh": {".": "。", ",": "，、", "?": "？", "!": "！", ":": "：", ";": "；"},
    "ja": {".": "。", ",": "、", "?": "？", "!": "！"},
}
TYPED = tuple(_WIDE["zh"])
_UNSPACED = re.compile(f"[{UNSPACED}]")


def wide_forms(mark: str, left: str, locale: str) -> list[str]:
    """What may replace the mark just typed, the usual one first. `left` is the sentence up to the cursor."""
    if not _UNSPACED.search(left):
        return []
    return list(_WIDE.get(bare(locale), {}).get(mark, ""))

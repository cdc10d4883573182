"""Finds pinyin in a Chinese target that was never turned into characters. A word that may be English is let be."""

import re
from collections.abc import Iterator

from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.text.lexicon import lexicon
from cat_lsp.text.pinyin import is_pinyin
from cat_text.languages.registry import ENGLISH, language_for
from cat_text.letters import HAN

_HAN = re.compile(f"[{HAN}]")
# Not a part of a name, a path or an option. Pinyin in brackets or quotation marks is there to be read.
_LATIN_WORD = re.compile(r"(?<![A-Za-z_/\\.@$%&'(（“\"-])[a-z]+(?:'[a-z]+)*(?![A-Za-z_/\\@=()）”\"'-]|\.\w)")
_ENGLISH_COUNT = 300  # in a hundred million words; English text has rarer ones too, as Chinese names


def find(segment: SegmentContext) -> Iterator[Fault]:
    source, target = segment.source, segment.target
    if not language_for(segment.languages.target).pinyin_is_usual or not _HAN.search(target):
        return
    english = lexicon(ENGLISH.code)
    for match in _LATIN_WORD.finditer(blanked(target, syntax=segment.syntax)):
        word = match[0]
        is_english = len(word) > 2 and english is not None and english.words.get(word, 0) >= _ENGLISH_COUNT
        if is_pinyin(word) and word not in source.lower() and not is_english:
            yield Fault(f"“{word}” looks like pinyin that was not turned into characters.", match.span())


CHECK = SegmentCheck("pinyin", "Pinyin was not turned into characters", Severity.WARNING, find)

"""Finds sentences of the source that stand in its translation word for word."""

import re
from collections.abc import Iterator

from cat_lsp.checks.check import Fault, SegmentCheck, SegmentContext
from cat_lsp.checks.finding import Severity
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.text.languages import guess_language
from cat_lsp.text.words import shortened
from cat_text.letters import WORD

_CODE = re.compile(r"[{}=;#$]|\w\(|>>>|//|::|--\w")
_FEWEST_WORDS = 5  # fewer may be a name or a title


def find(segment: SegmentContext) -> Iterator[Fault]:
    if segment.is_confirmed_copy:
        return
    target, language = segment.target, segment.languages.source
    for sentence in segment.source_sentences:
        if (start := target.find(sentence)) < 0:
            continue
        prose = blanked(sentence, syntax=segment.syntax)
        words = [word for word in WORD.findall(prose) if word.isalpha() and not word[0].isupper()]
        if len(words) >= _FEWEST_WORDS and not _CODE.search(prose) and guess_language(prose) == language:
            message = f"This is not translated: {shortened(sentence)}"
            yield Fault(message, (start, start + len(sentence)))


CHECK = SegmentCheck("source-text", "A sentence was left untranslated", Severity.INFORMATION, find)

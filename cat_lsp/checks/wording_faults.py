"""Terms that a translation does not follow, text that it left untranslated, and leftover pinyin."""

import re
from collections.abc import Iterator, Sequence

from cat_lsp.checks.fault import Fault
from cat_lsp.formats.inline.protected import blanked
from cat_lsp.memory.terms.glossary import Glossary, Rule
from cat_lsp.text.languages import guess_language
from cat_lsp.text.lexicon import lexicon
from cat_lsp.text.locales import bare
from cat_lsp.text.pinyin import is_pinyin
from cat_lsp.text.positions import Replacement
from cat_lsp.text.words import shortened
from cat_text.letters import HAN, WORD

_CODE = re.compile(r"[{}=;#$]|\w\(|>>>|//|::|--\w")
_HAN = re.compile(f"[{HAN}]")
# Not a part of a name, a path or an option. Pinyin in brackets or quotation marks is there to be read.
_LATIN_WORD = re.compile(r"(?<![A-Za-z_/\\.@$%&'(（“\"-])[a-z]+(?:'[a-z]+)*(?![A-Za-z_/\\@=()）”\"'-]|\.\w)")
_ENGLISH_COUNT = 300  # in a hundred million words; English text has rarer ones too, as Chinese names
_FEWEST_WORDS = 5  # fewer may be a name or a title


def term_faults(source: str, target: str, glossary: Glossary) -> Iterator[Fault]:
    """A forbidden word is replaced only where it stands uninflected and one term is listed in its place."""
    unfollowed = glossary.unfollowed(source, target)
    for found in glossary.forbidden(source, target):
        written, term = target[found.start : found.end], found.terms[0]
        owners = [other for other in glossary.in_source(source) if term in other.terms]
        wanted = list(dict.fromkeys(better.target for owner in owners for better in owner.wanted))
        unfollowed = [other for other in unfollowed if other not in owners]
        fix = None
        if len(wanted) == 1 and written.lower() == term.target.lower():
            capital = written[0].isupper() and not term.target[0].isupper()
            fix = Replacement(found.start, found.end, wanted[0][0].upper() + wanted[0][1:] if capital else wanted[0])
        advice = f" Use {_either(wanted)}." if wanted else ""
        yield Fault("term", f"The glossary forbids “{term.target}”.{advice}", (found.start, found.end), fix)
    for found in unfollowed:
        written, term = source[found.start : found.end], found.wanted[0]
        listed = _either([term.target for term in found.wanted])
        message = (
            f"“{written}” is not to be translated."
            if term.rule is Rule.KEEP
            else f"The term for “{written}” is {listed}."
        )
        yield Fault("term", message, lacks=term.target)


def untranslated(sentences: Sequence[str], target: str, language: str) -> Iterator[Fault]:
    """The source's sentences, in `language`, that stand in the target word for word."""
    for sentence in sentences:
        if (start := target.find(sentence)) < 0:
            continue
        prose = blanked(sentence)
        words = [word for word in WORD.findall(prose) if word.isalpha() and not word[0].isupper()]
        if len(words) >= _FEWEST_WORDS and not _CODE.search(prose) and guess_language(prose) == language:
            message = f"This is not translated: {shortened(sentence)}"
            yield Fault("source-text", message, (start, start + len(sentence)))


def leftover_pinyin(source: str, target: str, locale: str) -> Iterator[Fault]:
    """Pinyin in a Chinese target that was never turned into characters. A word that may be English is let be."""
    if bare(locale) != "zh" or not _HAN.search(target):
        return
    english = lexicon("en")
    for match in _LATIN_WORD.finditer(blanked(target)):
        word = match[0]
        is_english = len(word) > 2 and english is not None and english.words.get(word, 0) >= _ENGLISH_COUNT
        if is_pinyin(word) and word not in source.lower() and not is_english:
            yield Fault("pinyin", f"“{word}” looks like pinyin that was not turned into characters.", match.span())


def _either(words: list[str]) -> str:
    return " or ".join(f"“{word}”" for word in words)

"""Language codes as file names spell them, and a quick guess at the language of a sentence."""

import re
from collections import Counter
from functools import lru_cache

from cat_text.languages.registry import BY_CODE, LANGUAGES, language_for

CODES = frozenset(code for code in BY_CODE if "-" not in code)
_ALIASES = {alias: language.code for language in LANGUAGES for alias in language.tags.aliases}
# In lower case: a language, its script, its region, and gettext's modifier, as in `sr_rs@latin`.
TAG = re.compile(r"([a-z]+)(?:[-_](hans|hant|latn|cyrl))?(?:[-_]([a-z]{2}|\d{3}))?(?:@([a-z]+))?")
# Codes that are also words or file types, as in `fix-it.md` and `docs/ml/`.
AMBIGUOUS = frozenset(language.code for language in LANGUAGES if language.tags.is_word)

_SCRIPTS = {language.code: language.script for language in LANGUAGES if language.script and language.code in CODES}
_COMMON_WORDS = {language.code: language.common_words.split() for language in LANGUAGES if language.common_words}


@lru_cache(maxsize=4096)
def language_of(tag: str) -> str | None:
    """Reads the language of a tag: `pt` for `pt-BR`, `zh-hant` for `zh-TW`, and None for what is no language."""
    if not (match := TAG.fullmatch(tag.lower())):
        return None
    code, script, region, _ = match.groups()
    code = _ALIASES.get(code, code)
    if code not in BY_CODE:
        return None
    return language_for("-".join(filter(None, (code, script, region)))).code


def guess_language(text: str) -> str | None:
    """Guesses one of a few languages, by script and common words. It loads nothing, unlike `identify_language`."""
    sample = re.sub(r"(?s)```.*?```|\]\(\S*\)", " ", text[:6000]).lower()
    letters = sum(map(str.isalpha, sample))
    for code, script in _SCRIPTS.items():
        if 8 * len(re.findall(f"[{script}]", sample)) > letters > 0:
            return code
    words = Counter(re.findall(r"\w+", sample))
    hits = {code: sum(words[word] for word in common) for code, common in _COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] else None

"""Writes the letters that a vocabulary lacks. T5 has no Ä or œ: it emits its unknown token in their place."""

import re

from cat_text.languages.registry import language_for
from cat_text.letters import UNIT

UNKNOWN = "\ufffd"


def missing_letters(language: str) -> list[str]:
    return [letter for letter, _ in language_for(language).missing_letters]


def respell(text: str, source: str, language: str) -> str:
    """Replaces unknown tokens: by a word of the source that fits, else by the language's rules, else not at all."""

    def word(match: re.Match[str]) -> str:
        gapped = match[0].replace(UNKNOWN, "_")
        shape = re.compile(r"[^\x00-\x7f]{1,2}".join(gapped.split("_")))
        if found := next((unit for unit in UNIT.findall(source) if shape.fullmatch(unit)), None):
            return str(found)
        for letter, rule in language_for(language).missing_letters:
            gapped = re.sub(rule, letter, gapped)
        return gapped.replace("_", UNKNOWN)

    return re.sub(rf"[^\W_]*(?:{UNKNOWN}[^\W_]*)+", word, text) if UNKNOWN in text else text

"""Writes the letters that a vocabulary lacks. T5 has no Ä or œ: it emits its unknown token in their place."""

import re

from cat_text.letters import UNIT

UNKNOWN = "\ufffd"

# The letter that the unknown token stands for, by its neighbours. The first rule that fits wins.
_RULES = {
    "de": [
        ("Ö", r"\b_(?=l(?!t(?:e|lich))|ff|st(?!h|e\b|en\b|chen)|ko|ku|d|rt|se|hr|zi|zd|V)"),
        ("Ä", r"\b_(?=\w)"),
    ],
    "fr": [
        ("œ", r"_(?=u[vrfdx]|u\b|il|sop|dè)"),
        ("À", r"\b_\b"),
        ("Ç", r"\b_(?=a\b)"),
        ("Ê", r"\b_(?=t[er])"),
        ("ë", r"(?<=[ao])_(?=l(?:le)?\b)|(?<=gu)_(?=s?\b)|(?<=o)_\b"),
        ("ï", r"(?<=[aou])_"),
    ],
}


def missing_letters(language: str) -> list[str]:
    return [letter for letter, _ in _RULES.get(language, [])]


def respell(text: str, source: str, language: str) -> str:
    """Replaces unknown tokens: by a word of the source that fits, else by the language's rules, else not at all."""

    def word(match: re.Match[str]) -> str:
        gapped = match[0].replace(UNKNOWN, "_")
        shape = re.compile(r"[^\x00-\x7f]{1,2}".join(gapped.split("_")))
        if found := next((unit for unit in UNIT.findall(source) if shape.fullmatch(unit)), None):
            return str(found)
        for letter, rule in _RULES.get(language, []):
            gapped = re.sub(rule, letter, gapped)
        return gapped.replace("_", UNKNOWN)

    return re.sub(rf"[^\W_]*(?:{UNKNOWN}[^\W_]*)+", word, text) if UNKNOWN in text else text

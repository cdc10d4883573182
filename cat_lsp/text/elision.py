"""Letters that are a word only with an apostrophe, such as the d of d'eau and the doesn of doesn't."""

import re

APOSTROPHES = "'", "’"
# For each language, such letters and what follows their apostrophe. A capital M is Monsieur.
_ELIDED = {
    "fr": {"[cdjlnstCDJLNS]|m|(?i:(?:jus|lors|puis|quoi)?qu)": "", "[Aa]ujourd": "hui", "[Qq]uelqu": "un"},
    "it": {"(?i:[ld]|(?:de|a|ne|su|da|que)ll|quest)": ""},
    "en": {"don|(?i:(?:does|did|is|are|was|were|has|have|had|could|would|should|must|need)n)": "t"},
}
_LAST_WORD = re.compile(r"(?<![\w'’-])([^\W\d]+)(['’]?)\Z")


def completed(word: str, language: str, apostrophe: str) -> str:
    """The word with its apostrophe and what must follow that, if it needs one."""
    for letters, ending in _ELIDED.get(language, {}).items():
        if re.fullmatch(letters, word):
            return word + apostrophe + ending
    return word


def without_open_end(text: str, language: str) -> str:
    """The text without a last word that waits for the rest of an elision."""
    last = _LAST_WORD.search(text)
    if last and completed(last[1], language, "'") != last[1]:
        return text[: last.start()].rstrip()
    return text.rstrip("'’")

"""Letters that are a word only with an apostrophe, such as the d of d'eau and the doesn of doesn't."""

import re

from cat_text.languages.registry import language_for

APOSTROPHES = "'", "’"
_LAST_WORD = re.compile(r"(?<![\w'’-])([^\W\d]+)(['’]?)\Z")


def completed(word: str, language: str, apostrophe: str) -> str:
    """Gives a word its apostrophe and what must follow that, if it needs one."""
    for letters, ending in language_for(language).elision.words.items():
        if re.fullmatch(letters, word):
            return word + apostrophe + ending
    return word


def without_open_end(text: str, language: str) -> str:
    """Drops a last word that waits for the rest of an elision."""
    last = _LAST_WORD.search(text)
    if last and completed(last[1], language, "'") != last[1]:
        return text[: last.start()].rstrip()
    return text.rstrip("'’")

"""Tells pinyin from other Latin words, by its syllables."""

import re

_SYLLABLE = """
    [bpm](?:a(?:ng?|[io])?|e(?:ng?|i)|i(?:ng?|a[no]|e)?|o|u) | [pm]ou | me | f(?:a(?:ng?)?|e(?:ng?|i)|ou?|u)
    | [dtnl](?:a(?:ng?|[io])?|e(?:ng|i)?|i(?:ng|a[no]|[eu])?|o(?:ng|u)|u(?:an|[ino])?) | [nl](?:i(?:n|ang)|ve?|ue)
    | (?:[gkh]|[zcs]h?|r)(?:a(?:ng?|[io])?|e(?:ng?|i)?|o(?:ng|u)|u(?:an|[ino])?) | (?:[gkh]|[zcs]h)ua(?:ng|i)?
    | (?:[zcs]h?|r)i | [mn]en
    | [jqx](?:i(?:a(?:ng?|o)?|e|ng?|ong|u)?|[uv](?:an|[en])?)
    | y(?:a(?:ng?|o)?|e|i(?:ng?)?|o(?:ng|u)|u(?:an|[en])?) | w(?:a(?:ng?|i)?|e(?:ng?|i)|o|u)
"""
_BARE = "a(?:n|[io])|er|ou"  # syllables with no initial
_PINYIN = re.compile(
    rf"(?:{_BARE}|{_SYLLABLE}) (?:'?(?:{_BARE}|{_SYLLABLE}))* (?:[jqx]|[zcs]h|z)?",
    re.VERBOSE,
)
_LONGEST = 30  # letters; the pattern may try every way to part them


def is_pinyin(word: str) -> bool:
    """Whether a lower-case word is toneless pinyin. It may stop at an initial that few English words end in."""
    return len(word) <= _LONGEST and _PINYIN.fullmatch(word) is not None

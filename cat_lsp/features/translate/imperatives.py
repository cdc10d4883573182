"""The familiar form of a command. Models write Klicken Sie and Cliquez, where a project may say Klicke and Clique."""

import re

from cat_lsp.text.lexicon import lexicon
from cat_text.languages.registry import language_for

# An English clause that starts with a bare verb, and has no other as "People with a key can" has.
_COMMAND = re.compile(
    r"(?i)(?:\A|[,:;] | and | then | or )(?:please )?"
    r"(?!(?:above|after|against|all|because|before|below|beside|between|if|in|on|next|one|some|tomorrow|when|with)\b)"
    r"[a-z]+(?<![^s]s)(?<!ing)(?<![^e]ed) "
    r"(?:an?|all|any|at|each|for|from|here|in|into|it|more|not|on|out|sure|that|the|them|these|this|to|up|with|your?)\b"
    r"(?!(?<!sure)(?<!that)(?:(?!\b(?:how|if|that|wh[a-z]+|you)\b)[^,.:;])*"
    r"\b(?:are|can|has|have|is|may|must|was|were|will)\b)"
)


def awaits_command(source: str, left: str, language: str) -> bool:
    """Tells whether the source has a command, and its translation may have one right after `left`."""
    commands = language_for(language).commands
    return bool(commands and re.search(commands.place, left) and _COMMAND.search(source))


def is_needless_pronoun(word: str, source: str, left: str, language: str) -> bool:
    """Tells whether the word is the pronoun of a polite command, though `left` ends in a familiar one."""
    commands = language_for(language).commands
    if not commands or word != commands.pronoun:
        return False
    before, _, last = left.rstrip().rpartition(" ")
    return last.lower().endswith(commands.endings) and awaits_command(source, before, language)


def familiar(word: str, language: str) -> str:
    """Gives the familiar form of a polite command, and "" for any other word."""
    commands = language_for(language).commands
    form = commands.familiar(word.lower(), lexicon(language)) if commands else ""
    return form.capitalize() if word[0].isupper() else form

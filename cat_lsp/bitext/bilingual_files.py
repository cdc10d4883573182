"""Files that hold both sides of their pair, and the languages of those sides."""

import re
from pathlib import Path

from cat_lsp.bitext.layouts import language_in
from cat_lsp.formats import po, xliff
from cat_lsp.formats.document import FORMATS
from cat_lsp.text.languages import guess_language, language_of

_FOLDERS = 3  # above a file, that may name its language: `de/LC_MESSAGES/app.po`


def holds_both(path: Path, text: str) -> bool:
    format = FORMATS.get(path.suffix.lower())
    return format == "po" or (format == "xliff" and not xliff.has_keys_for_sources(text))


def languages_of(path: Path, text: str, usual_source: str | None) -> tuple[str, str] | None:
    """By the file's own word, else by its path, else by its text. None where there are not two."""
    is_po = FORMATS[path.suffix.lower()] == "po"
    tags = ("", po.declared_language(text) or "") if is_po else xliff.declared_languages(text)
    source, target = (language_of(tag) or _unlisted(tag) for tag in tags)
    named = map(language_in, (path.stem, *(folder.name for folder in path.parents[:_FOLDERS])))
    target = target or next(filter(None, named), None) or _guessed(text, "msgstr|<target")
    source = source or usual_source or (_guessed(text, "msgid|<source") if target == "en" else None) or "en"
    return (source, target) if target and target != source else None


def _unlisted(tag: str) -> str | None:
    return code[0] if (code := re.match(r"[a-z]{2,3}(?![a-z])", tag)) else None


def _guessed(text: str, starts: str) -> str | None:
    return guess_language(" ".join(re.findall(rf"(?:{starts})(.*)", text[:50_000])))

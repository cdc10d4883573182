"""Files that hold both sides of their pair, and the languages of those sides."""

import re
from pathlib import Path

from cat_lsp.formats.document import FORMATS
from cat_lsp.formats.messages import po, xliff
from cat_lsp.project.pairing.path_tags import tag_in
from cat_lsp.text.identification import identify_language
from cat_lsp.text.languages import guess_language, language_of
from cat_lsp.text.locales import bare

_FOLDERS = 3  # above a file, that may name its language: `de/LC_MESSAGES/app.po`


def holds_both(path: Path, text: str) -> bool:
    format = FORMATS.get(path.suffix.lower())
    return format == "po" or (format == "xliff" and not xliff.has_keys_for_sources(text))


def tags_of(path: Path, text: str, usual_source: str | None) -> tuple[str, str] | None:
    """Of the source and the target: by the file's own word, else by its path, else by its text.

    None where there are not two languages.
    """
    is_po = FORMATS[path.suffix.lower()] == "po"
    declared = ("", po.declared_language(text) or "") if is_po else xliff.declared_languages(text)
    source, target = map(_known, declared)
    named = map(tag_in, (path.stem, *(folder.name for folder in path.parents[:_FOLDERS])))
    target = target or next(filter(None, named), None) or _identified(text, "msgstr|<target")
    if not target:
        return None
    source = source or usual_source
    if not source and bare(target) == "en":
        source = _identified(text, "msgid|<source")
    source = source or "en"
    return (source, target) if bare(source) != bare(target) else None


def _known(tag: str) -> str | None:
    """The tag, or only its code where that is not among the languages that file names may have."""
    if language_of(tag):
        return tag
    return code[0] if (code := re.match(r"[a-z]{2,3}(?![a-z])", tag)) else None


def _identified(text: str, starts: str) -> str | None:
    side = " ".join(re.findall(rf"(?:{starts})(.*)", text[:50_000]))
    return identify_language(side) or guess_language(side)

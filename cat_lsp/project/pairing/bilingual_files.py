"""Files that hold both sides of their pair, and the languages of those sides."""

import re
from pathlib import Path

from cat_lsp.formats.format import MessageFormat
from cat_lsp.text.identification import identify_language
from cat_lsp.text.languages import guess_language, language_of
from cat_lsp.text.locales import bare
from cat_lsp.text.name_tags import tag_in

_FOLDERS = 3  # above a file, that may name its language: `de/LC_MESSAGES/app.po`


def holds_both(format: MessageFormat, text: str) -> bool:
    """Says whether a file of a bilingual format has both sides, which it may not if its sources are mere keys."""
    return not (format.one_language and format.one_language.applies(text))


def tags_of(path: Path, format: MessageFormat, text: str, usual_source: str | None) -> tuple[str, str] | None:
    """Finds the languages of the source and the target: by the file's own word, else by its path, else by its text.

    Gives None where there are not two languages.
    """
    declared = format.declared_languages(text) if format.declared_languages else ("", "")
    source_marker, target_marker = format.side_markers or (None, None)
    source, target = map(_known, declared)
    named = map(tag_in, (path.stem, *(folder.name for folder in path.parents[:_FOLDERS])))
    target = target or next(filter(None, named), None) or _identified(text, target_marker)
    if not target:
        return None
    source = source or usual_source
    if not source and bare(target) == "en":
        source = _identified(text, source_marker)
    source = source or "en"
    return (source, target) if bare(source) != bare(target) else None


def _known(tag: str) -> str | None:
    """The tag, or only its code where that is not among the languages that file names may have."""
    if language_of(tag):
        return tag
    return code[0] if (code := re.match(r"[a-z]{2,3}(?![a-z])", tag)) else None


def _identified(text: str, starts: str | None) -> str | None:
    if starts is None:
        return None
    side = " ".join(re.findall(rf"(?:{starts})(.*)", text[:50_000]))
    return identify_language(side) or guess_language(side)

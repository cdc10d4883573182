"""The formats that cat-lsp reads. To add one, import its record here."""

# ruff: noqa: F401
from pathlib import PurePath

from cat_lsp.formats.format import Format, MessageFormat, ProseFormat
from cat_lsp.formats.messages.json_messages import JSON
from cat_lsp.formats.messages.po import PO
from cat_lsp.formats.messages.srt import SRT
from cat_lsp.formats.messages.xliff import XLIFF
from cat_lsp.formats.prose.markdown import MARKDOWN, MDX
from cat_lsp.formats.prose.plain import PLAIN

FORMATS: dict[str, Format] = {}  # by suffix
NAMED: dict[str, Format] = {}


def register(format: Format) -> None:
    """Makes a format known. Raises `ValueError` if another has its name or one of its suffixes."""
    if taken := ({format.name} & NAMED.keys()) | (set(format.suffixes) & FORMATS.keys()):
        raise ValueError(f"The format {format.name} claims {', '.join(sorted(taken))}, which another format has.")
    NAMED[format.name] = format
    FORMATS.update(dict.fromkeys(format.suffixes, format))
    if isinstance(format, MessageFormat) and format.one_language:
        register(format.one_language.format)


def format_of(path: PurePath) -> Format | None:
    """Gives the format of a file by its suffix, or None if cat-lsp does not read such files."""
    return FORMATS.get(path.suffix.lower())


def are_linkable(a: PurePath, b: PurePath) -> bool:
    """Says whether two files can be a pair: running text with running text, or messages in one format."""
    first, second = format_of(a), format_of(b)
    if isinstance(first, ProseFormat):
        return isinstance(second, ProseFormat)
    return first is not None and first is second


def _imported(kind: type[Format]) -> list[Format]:
    return [record for record in globals().values() if isinstance(record, kind)]


for _format in _imported(ProseFormat) + _imported(MessageFormat):
    register(_format)

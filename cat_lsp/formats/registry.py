"""The formats that cat-lsp reads. docs/adding-a-format.md shows how to add one."""

from importlib import import_module
from pathlib import PurePath

from cat_lsp.formats.format import Format, MessageFormat, ProseFormat

# Modules of this package, each with a tuple of records named FORMATS.
_MODULES = (
    "prose.markdown",
    "prose.plain",
    "messages.json_messages",
    "messages.po",
    "messages.srt",
    "messages.xliff",
)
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


for _module in _MODULES:
    for _format in import_module(f"cat_lsp.formats.{_module}").FORMATS:
        register(_format)

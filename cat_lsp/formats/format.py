"""The record that describes a file format. `registry.py` lists the formats, and docs/adding-a-format.md adds one."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from cat_lsp.formats.blocks import Scanned
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.formats.messages.entries import Entry, Key, Message
from cat_lsp.text.positions import Replacement


class Linking(Enum):
    """Says how a translation finds its source."""

    ALIGNMENT = "alignment"  # by its place, length and shared tokens
    KEY = "key"
    TIME = "time"  # its messages are `Cue`s


@dataclass(frozen=True, eq=False, kw_only=True)
class Format:
    """Holds what the rest of cat-lsp needs to know of a kind of file.

    A format is a `ProseFormat` or a `MessageFormat`.
    """

    name: str
    suffixes: tuple[str, ...]  # in lower case, each with its dot
    linking: Linking
    inline: InlineSyntax = ALL_MARKUP  # what is not prose within a sentence
    # Most files with these suffixes are not for translation, so a file counts only if its path names a language.
    needs_language_tag: bool = False
    twin_suffixes: Mapping[str, str] = field(default_factory=dict)  # what the same page may have in another language
    has_front_matter: bool = False
    is_markdown: bool = False  # it has fenced code, shortcodes that enclose blocks, and headings with anchors
    is_bilingual: bool = False  # one file holds the source and the target
    is_own_baseline: bool = False  # a finished entry names the source that it translates, so none is stored
    forms_share_flag: bool = False  # the messages of one entry are marked as unfinished together
    has_json_arrays: bool = False  # an index in a key may shift
    key_end: str = ""  # what follows a key, without spaces; it shows that another file has taken a message over


@dataclass(frozen=True, eq=False, kw_only=True)
class ProseFormat(Format):
    """Describes a format of running text, whose sentences are linked by alignment."""

    scan: Callable[[str], list[Scanned]]  # it never fails, and may be given any run of top-level blocks
    linking: Linking = Linking.ALIGNMENT


@dataclass(frozen=True, eq=False, kw_only=True)
class MessageFormat(Format):
    """Describes a format of separate messages. The class of its messages says how one is escaped and written."""

    # scan(text, start, context, language) gives the entries from `start` to the end, without gaps. It never fails.
    scan: Callable[[str, int, Key, str], Iterator[Entry]]
    linking: Linking = Linking.KEY

    # Each of these gives an edit, or None if it cannot be made. Without the function, the user makes such edits.
    # adding(text, original, after, line_end) adds an empty message with the key of `original`.
    adding: Callable[[str, Message, Message | None, str], Replacement | None] | None = None
    removing: Callable[[str, Message], Replacement | None] | None = None  # removing(text, message)
    retiming: Callable[[Message, int, int], Replacement] | None = None  # retiming(cue, start, end) edits its `raw`
    empty_file: str = ""  # what a blank file needs before its first message

    # The search for overlong sentences parses from an `entry_border`, with `border_lead` put in front.
    entry_border: re.Pattern[str] = re.compile(r"[\r\n]")
    border_lead: str = ""
    declared_charset: Callable[[str, Sequence[Entry]], str | None] | None = None  # from its text and entries

    # These are for a bilingual format.
    declared_languages: Callable[[str], tuple[str, str]] | None = None  # of source and target; empty if not named
    side_markers: tuple[str, str] | None = None  # patterns for what a source and a target follow on their lines
    fuzzy_mark: str = ""  # a file without this text has no unfinished entry, and its history is not read
    one_language: "OneLanguage | None" = None


@dataclass(frozen=True)
class OneLanguage:
    """Says how a bilingual format is read in projects that keep a file for each language all the same."""

    format: MessageFormat
    applies: Callable[[str], bool]  # to the file with this text

"""The record of what one language needs. Every field but the code has a default that is safe for any language.

A *pattern* is a regular expression, which the code that uses it compiles. A *pooled* field counts in the text of every
language, because text quotes other languages, or because its reader is not told the language.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol


class WordList(Protocol):
    """The known words of a language, in lower case and with their counts."""

    @property
    def words(self) -> Mapping[str, int]: ...

    def is_common(self, word: str) -> bool: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Tags:
    """How file names, glossaries and people name a language and its variants."""

    names: tuple[str, ...] = ()  # other than its English one, as people type them
    aliases: tuple[str, ...] = ()  # that file names use in place of the code, in lower case
    is_word: bool = False  # the code is also a word or a file type, as in `fix-it.md` and `docs/ml/`
    home: str | None = None  # the region that the bare code means: by default the code itself, and "" for none
    has_usual_script: bool = True  # False where projects disagree on the script that the bare code means
    alias_regions: Mapping[str, str] = field(default_factory=dict)  # for an alias that names a region too
    variant_words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # that go with its name, by locale
    variant_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # that stand alone, by locale
    # For a language with a record for each script, such as `zh` and `zh-hant`:
    script: str = ""  # the subtag of this record's script
    regions: tuple[str, ...] = ()  # that mean this record where a tag names no script, in lower case


@dataclass(frozen=True, eq=False, kw_only=True)
class Punctuation:
    """A language's marks, and the spaces beside them."""

    stops: str = ".!?…"  # that end a sentence where a space follows; pooled
    wide_stops: str = ""  # that end one with no space; pooled
    quotes: tuple[str, ...] = ('""', "''")  # each an opening and a closing mark; pooled
    space_before: str = ""  # the marks that have a space in front
    space_after: str = ""
    wide_forms: Mapping[str, str] = field(default_factory=dict)  # for a typed mark, those that completion offers


@dataclass(frozen=True, eq=False, kw_only=True)
class Sentences:
    """Patterns for the words around a full stop, where sentencex does not decide rightly."""

    abbreviations: str = ""  # that never end a sentence; pooled
    lead_ins: str = ""  # abbreviations, in any case, that may lead up to one of the `starters`; pooled
    plain_words: str = ""  # that sentencex takes for abbreviations, whatever follows; pooled
    starters: str = ""  # words that have a capital only at the start of a sentence; pooled
    before_ordinal: str = ""  # words, in any case, after which a number with a full stop is an ordinal


@dataclass(frozen=True, eq=False, kw_only=True)
class Elision:
    """How words change or join in front of a vowel."""

    # For each pattern of letters that are a word only with an apostrophe, what must follow that apostrophe.
    words: Mapping[str, str] = field(default_factory=dict)
    unspaced_after: str = ""  # a pattern of the letters, in any case, whose apostrophe no space follows; pooled
    before_vowel: tuple[str, str] | None = None  # a pattern for the end of a text, and what replaces it


@dataclass(frozen=True, eq=False, kw_only=True)
class Endings:
    """The endings that inflection adds, with no accents. After a colon stands what an ending replaced: `ies:y`."""

    inflected: str = ""  # set apart by spaces; with none, any three last letters may be an ending
    plural: str = ""  # those that a glossary's own word may have; by default, all
    doubling: tuple[str, ...] = ()  # those that may double the letter in front


@dataclass(frozen=True, eq=False, kw_only=True)
class Numbers:
    """Patterns, in any case, for the words that may stand for a number or beside one. All are pooled."""

    words: str = ""  # for 0, 1, 2 and so on, set apart by spaces
    numerals: str = ""  # characters that write numbers without digits
    scales: str = ""  # the starts of words such as "million"
    group_signs: str = ""  # characters that stand inside a number, as in 2万5000
    months: str = ""  # the starts of their names
    month_sign: str = ""  # what follows a month that is written as a number
    clock: str = ""  # what follows an hour of the 12-hour clock
    converted_units: str = ""  # what follows a number that a translation may convert


@dataclass(frozen=True, eq=False, kw_only=True)
class Commands:
    """How a language turns a polite command into a familiar one: Klicken Sie into Klicke."""

    place: str  # a pattern for the end of the text in front of a command
    endings: tuple[str, ...]  # of familiar commands
    familiar: Callable[[str, WordList | None], str]  # for a word in lower case; empty if it is no polite command
    pronoun: str = ""  # that follows a polite command, and no familiar one


@dataclass(frozen=True, eq=False, kw_only=True)
class GlossaryWords:
    """Patterns for the headings and flags of a glossary, in lower case and with no accents. All are pooled."""

    source: str = ""
    target: str = ""
    status: str = ""
    note: str = ""
    forbidden: str = ""
    keep: str = ""
    yes: str = ""
    no: str = ""
    languages: Mapping[str, str] = field(default_factory=dict)  # its names for languages, with their codes
    variants: Mapping[str, str] = field(default_factory=dict)  # its names for regions and scripts, with their subtags


@dataclass(frozen=True, eq=False)
class Language:
    """All that cat-lsp knows of one language."""

    code: str  # in lower case: `de`, or `zh-hant` for a script with a record of its own
    name: str = ""  # in English
    tags: Tags = field(default_factory=Tags)

    # Writing
    script: str = ""  # a range of characters by which to guess it; the first registered language that fits wins
    owns_script: bool = False  # no other language is written in it, so that guess is sure
    common_words: str = ""  # by which to guess it otherwise, set apart by spaces
    identifier_label: str = ""  # py3langid's name for it, where that is not the code
    spaces_words: bool = True
    capitalises_nouns: bool = False
    ligatures: Mapping[str, str] = field(default_factory=dict)  # each with a pattern whose group spells it out; pooled
    typed_as_pinyin: bool = False  # completion reads Latin letters as pinyin
    pinyin_is_usual: bool = False  # so such letters get no ghost text, and are a fault if they stay
    punctuation: Punctuation = field(default_factory=Punctuation)
    sentences: Sentences = field(default_factory=Sentences)

    # Grammar
    elision: Elision = field(default_factory=Elision)
    articles: str = ""  # a pattern, in any case
    articles_agree: bool = True  # they follow their noun's gender
    endings: Endings = field(default_factory=Endings)
    negations: str = ""  # patterns of whole words, set apart by spaces
    negations_in_words: str = ""  # a pattern of those that need no word border
    numbers: Numbers = field(default_factory=Numbers)
    address: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each formal word, with its informal ones
    commands: Commands | None = None
    lends_words: bool = False  # other languages borrow its nouns freely, so those are no sign of a mixed sentence

    # Alignment and glossaries
    length_ratio: float = 1.0  # its characters for one of English; one of a script without spaces counts as three
    # For a language that shares no spelling with English: patterns of English words, each with its usual translation.
    english_clues: Mapping[str, str] = field(default_factory=dict)
    glossary: GlossaryWords = field(default_factory=GlossaryWords)

    # Models
    marian_token: str = ""  # that asks a Marian model with several targets for this one
    # The letters that T5 lacks, each with a pattern in which `_` is the unknown token. The first that fits wins.
    missing_letters: tuple[tuple[str, str], ...] = ()
    is_resync_source: bool = False  # the shipped models edit from it
    # How likely a word must be to show as ghost text. Higher is right more often and shown less often; the values
    # show it at two spaces in three. `cat-train tune-ghost` prints the trade.
    ghost_text_threshold: float = 0.45


def with_new_ending(word: str, endings: Mapping[str, str]) -> str:
    """Replaces the first of the endings that the word has. Gives "" if it has none, or one that nothing replaces."""
    for old, new in endings.items():
        if word.endswith(old):
            return word.removesuffix(old) + new if new else ""
    return ""

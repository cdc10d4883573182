"""A file of keyed messages as a document. An edit is parsed only around itself."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import Self

from cat_lsp.formats.document import Document
from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.inline.pieces import ALL_MARKUP
from cat_lsp.formats.inline.syntax import InlineSyntax
from cat_lsp.formats.messages.entries import Entry, Key, Message, SyntaxProblem
from cat_lsp.text.positions import Replacement
from cat_lsp.text.spliced_sequences import spliced


@dataclass(frozen=True, eq=False)
class MessageFile(Document):
    """Holds a file of messages as a document.

    A bilingual file is two of these with the same text: one of its sources and one of its targets.
    """

    blocks: tuple[Message, ...] = ()
    of_sources: bool = False
    entries: tuple[Entry, ...] = ()
    entry_starts: Sequence[int] = ()

    @property
    def rules(self) -> MessageFormat:
        rules = super().rules
        assert isinstance(rules, MessageFormat)
        return rules

    def _scanned(self, text: str, start: int, context: Key) -> Iterator[Entry]:
        entries, syntax = self.rules.scan(text, start, context, self.language), self.rules.inline
        return entries if syntax is ALL_MARKUP else (_with_syntax(entry, syntax) for entry in entries)

    def _parsed_apart(self, text: str, changes: list[Replacement]) -> Self:
        """All in the final text, from its start, so that no text between the old and the new is made."""
        result, moved, growth = self, 0, len(text) - len(self.text)
        for change, following in zip_longest(changes, changes[1:]):
            start, shift = change.start + moved, len(change.text) - (change.end - change.start)
            limit = following.start + moved + shift if following else len(text) + 1
            if not (parsed := result._rescanned(text, (start, change.end + moved), shift, limit)):
                parsed = result._rescanned(text, (start, changes[-1].end + moved), growth - moved, len(text) + 1)
                assert parsed
                return parsed
            result, moved = parsed, moved + shift
        return result

    def _rescanned(self, text: str, change: tuple[int, int], shift: int, limit: int) -> Self | None:
        """None where the change reaches on to `limit`, as an unclosed quote may."""
        # Where an entry ends may depend on the start of the next.
        first = max(bisect_right(self.entry_starts, change[0] - 1) - 2, 0)
        origin, context = (self.entry_starts[first], self.entries[first].context) if first else (0, ())
        entries: list[Entry] = []
        starts, at, last = [], origin, len(self.entries)
        for entry in self._scanned(text, origin, context):
            if at + entry.length >= limit:
                return None
            known = bisect_left(self.entry_starts, at - shift)
            old = self.entries[known] if at - shift in self.entry_starts[known : known + 1] else None
            if old and at - shift > change[1] and old.context == entry.context:
                last = known
                break
            entries.append(self._unchanged(first + len(entries), entry, at, change[0]))
            starts.append(at)
            at += entry.length
        side = 0 if self.of_sources else 1
        messages = [(m, start) for e, start in zip(entries, starts, strict=True) for m in e.sides[side]]
        head = bisect_left(self.starts, origin)
        tail = bisect_left(self.starts, at - shift) if last < len(self.entries) else len(self.starts)
        result = self._with_blocks(text, head, tail, [m for m, _ in messages], [at for _, at in messages], shift)
        vars(result).update(  # `replace` would drop its index
            entries=self.entries[:first] + tuple(entries) + self.entries[last:],
            entry_starts=spliced(self.entry_starts, first, last, starts, shift),
        )
        return result

    @cached_property
    def problems(self) -> list[SyntaxProblem]:
        entries = zip(self.entries, self.entry_starts, strict=True)
        return [problem.shifted(start) for entry, start in entries for problem in entry.problems]

    def _unchanged(self, index: int, entry: Entry, start: int, changed_from: int) -> Entry:
        """The entry that is known already, where `entry` lies before the change and came out the same."""
        if index >= len(self.entries) or start + entry.length > changed_from or self.entry_starts[index] != start:
            return entry
        old = self.entries[index]
        return old if (old.length, old.problems) == (entry.length, entry.problems) else entry


def _with_syntax(entry: Entry, syntax: InlineSyntax) -> Entry:
    sources, targets = (tuple(replace(message, syntax=syntax) for message in side) for side in entry.sides)
    return replace(entry, sides=(sources, targets))


def bilingual(format: str, source_language: str, target_language: str) -> tuple[MessageFile, MessageFile]:
    """Gives the two empty sides of a bilingual file."""
    return MessageFile(format, source_language, of_sources=True), MessageFile(format, target_language)

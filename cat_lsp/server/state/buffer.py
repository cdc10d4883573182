"""The text of a file that the editor has open."""

from dataclasses import dataclass, field
from pathlib import Path

from cat_lsp.text.positions import Lines, Replacement


@dataclass
class Buffer:
    """Holds an open file's text as the editor shows it, saved or not."""

    uri: str
    version: int
    lines: Lines
    typed: tuple[int, int] | None = None  # the stretch that the last edits wrote, one after the other
    folders: set[Path] = field(default_factory=set)  # of its former partners, which git may bring back

    def apply(self, edits: list[Replacement]) -> None:
        """Makes edits, of which each lies before those that came earlier."""
        edit = edits[-1]
        start, end = self.typed or (edit.start, edit.start)
        continues = start <= edit.start and self.lines.text[end : edit.start] in ("", " ")
        self.typed = start if continues else edit.start, edit.start + len(edit.text)
        self.lines = self.lines.with_edits(edits)

"""The messages of subtitle formats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cat_lsp.formats.blocks import Block
from cat_lsp.formats.messages.entries import Message
from cat_lsp.text.positions import LINE_END, Replacement


@dataclass(frozen=True, eq=False)
class Cue(Message):
    """Describes a message that is shown for a time. Its key is its start and its end, in milliseconds."""

    def writing(self, changes: list[Replacement], neighbours: Sequence[Block], line_end: str) -> list[Replacement]:
        edits = super().writing(changes, neighbours, line_end)
        if not self.value:
            at = len(self.raw[: self.content[0][0]].rstrip("\r\n"))
            edits = [Replacement(at, at, line_end + "".join(edit.text for edit in edits))]
        return [replace(edit, text=LINE_END.sub(line_end, edit.text)) for edit in edits]

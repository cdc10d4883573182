"""What the memory knows about where its segments came from."""

from dataclasses import dataclass
from enum import StrEnum

from cat_lsp.memory.translations.database import MemoryMatch
from cat_models.tasks import Direction


class Kind(StrEnum):
    PAIR = "pair"
    FILE = "file"  # named in the settings, or dropped into `.cat/`
    IMPORT = "import"


@dataclass(frozen=True)
class MemorySource:
    """A pair, a file or an import that gave the memory translations. The memory stores it as its `key`."""

    kind: Kind
    direction: Direction
    name: str  # of its file, from the project's root if it is in there

    @property
    def key(self) -> str:
        return "\t".join([self.kind, self.direction.source, self.direction.target, self.name])

    @staticmethod
    def of(key: str) -> "MemorySource":
        kind, source, target, name = key.split("\t", 3)
        return MemorySource(Kind(kind), Direction(source, target), name)


def named(match: MemoryMatch) -> str:
    """Names a match's origins for a reader."""
    names = list(dict.fromkeys(MemorySource.of(key).name for key in match.origins))
    return names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")

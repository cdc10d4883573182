"""A finding is what the user sees: a diagnostic in an editor, or a row of `cat-lsp check`."""

from dataclasses import dataclass
from enum import IntEnum

from cat_lsp.bitext.decisions import Decision
from cat_lsp.bitext.links import Link
from cat_lsp.text.positions import Replacement


class Severity(IntEnum):
    ERROR = 1
    WARNING = 2
    INFORMATION = 3
    HINT = 4


@dataclass(frozen=True)
class Finding:
    """A message about a place in a document, with its code and severity."""

    code: str
    severity: Severity
    message: str
    span: tuple[int, int]
    related: tuple[int, int] | None = None  # in the other document
    remedy: tuple[str, Replacement] | None = None  # its title and its edit
    link: Link | None = None  # that it is about
    is_drift: bool = False  # it follows from a change to the source


@dataclass(frozen=True, kw_only=True)
class CheckFinding(Finding):
    """A check's finding in a target, which the user can correct or dismiss."""

    owner: Link  # the link that it lies in, even where it is about the whole page
    corrected: str | None = None  # what the owner's target should read, where that is certain
    habit: str = ""  # the kind of difference, which the project's other files may yet show to be meant

    @property
    def dismissal(self) -> Decision:
        """The decision that silences it, for as long as the owner's texts stay."""
        return Decision.dismissing(self.code, self.owner.texts)

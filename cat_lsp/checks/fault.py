"""What a check finds wrong in one translation."""

from dataclasses import dataclass

from cat_lsp.text.positions import Replacement


@dataclass(frozen=True)
class Fault:
    code: str
    message: str
    span: tuple[int, int] | None = None  # in the target's text; None for all of it
    fix: Replacement | None = None  # of the target's text, where one is certain
    lacks: str = ""  # what it lacks or has too many of, which is no fault if a sentence nearby makes up for it
    adds: str = ""
    habit: str = ""  # the kind of difference, which is no fault where a project makes it throughout

"""The front matter's record of the commit that a page was translated from, and its flag for drift."""

import re
from dataclasses import dataclass

from cat_lsp.formats.prose import front_matter
from cat_lsp.text.positions import Replacement

_COMMIT_KEYS = ("default_lang_commit", "source_commit", "sourceCommit")
_DRIFT_KEYS = ("drifted_from_default",)


@dataclass(frozen=True)
class Stamp:
    """Says which commit a page's front matter records, and where."""

    commit: str
    start: int  # of the commit
    flag: tuple[int, int] | None  # the line that says that the page has drifted

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.commit)

    def updating(self, commit: str) -> list[Replacement]:
        """Gives the edits that record this commit and remove the flag. Quotes and a comment stay."""
        edits = [] if commit.startswith(self.commit.lower()) else [Replacement(*self.span, commit)]
        return edits + ([Replacement(*self.flag, "")] if self.flag else [])


def stamp_of(text: str, commit_key: str | None = None, drift_key: str | None = None) -> Stamp | None:
    """Finds the commit that a page's front matter records, if there is one."""
    bom = text.startswith("\ufeff")
    head = text[: bom + front_matter.length(text[bom : bom + 50_000])]

    def field(keys: tuple[str, ...], value: str) -> re.Match[str] | None:
        line = r"""(?<=[\r\n])[ \t]*{}[ \t]*[:=][ \t]*["']?({})["']?[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n)"""
        return next(filter(None, (re.search(line.format(re.escape(key), value), head) for key in keys)), None)

    commit = field((commit_key,) if commit_key else _COMMIT_KEYS, "[0-9a-fA-F]{7,64}")
    flag = field((drift_key,) if drift_key else _DRIFT_KEYS, "(?i:true|yes)")
    return commit and Stamp(commit[1], commit.start(1), flag and flag.span())

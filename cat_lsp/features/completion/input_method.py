"""Notices that the user writes Chinese through a system input method, so that Latin letters mean Latin."""

import re
from collections import deque
from collections.abc import Iterable

from cat_text.letters import HAN

_COMMIT = re.compile(f"[{HAN}][{HAN}，。、]{{0,11}}")


class InputMethod:
    """Watches a document's edits for the first sign of an input method."""

    def __init__(self) -> None:
        self.in_use = False
        self._known: deque[str] = deque(maxlen=400)

    def offered(self, texts: Iterable[str]) -> None:
        """Remembers texts that may arrive without an input method.

        They are suggestions, fixes, and what undo or paste can bring back.
        """
        self._known.extend(text for text in texts if not text.isascii())

    def sees(self, removed: str, inserted: str) -> bool:
        """Whether this edit is the first commit: a few characters in place of nothing, or of their pinyin."""
        commits = _COMMIT.fullmatch(inserted) and re.fullmatch("[a-z' ]*", removed)
        first = bool(commits) and not self.in_use and not any(inserted in text for text in self._known)
        self.in_use |= first
        self.offered([removed[:2000]])
        return first

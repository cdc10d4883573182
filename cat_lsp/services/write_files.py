"""Takes a batch of edits to a pair's files and to its stored baselines."""

import codecs
import difflib
import os
import re
from collections.abc import Iterator

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.links import Side
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.project.baselines.local_store import StoreError
from cat_lsp.project.files import disk
from cat_lsp.project.files.display_names import name_of
from cat_lsp.services.load_pairs import Opened


class Refused(Exception):
    """The pair is left as it is, or only partly written. The message says which."""


FAILURES = (Refused, disk.Unreadable, StoreError, OSError)


def deliver(item: Opened, batch: Batch, *, write: bool) -> str:
    """Gives a batch as a diff, and with `write` makes it.

    Both files must still read as they did, since the edits of one follow from the other.
    """
    paths, sides = item.pairing.paths, list(batch.edits())
    for path, document in zip(paths, item.pair.documents, strict=True):
        if sides and (disk.read(path) != document.text or not disk.is_inside(path, item.found.root)):
            raise Refused(f"{name_of(path)} changed meanwhile, so {name_of(paths[sides[0]])} is left as it is.")
    for side in sides:
        if write and not os.access(paths[side], os.W_OK):
            raise Refused(f"{name_of(paths[side])} is read-only, so it is left as it is.")
    diff = ""
    for side in sides:
        mark = "\ufeff" if paths[side].read_bytes().startswith(codecs.BOM_UTF8) else ""
        old, new = (mark + pair.documents[side].text for pair in (item.pair, batch.pair))
        if write:
            disk.write(paths[side], new.encode())
        diff += "".join(_diff(name_of(paths[side]), old, new))
    if write and (sides or batch.decisions()):
        try:
            item.keep(baseline_rules.saved(batch.pair, Side.TARGET), batch.decisions())
        except (StoreError, OSError) as error:
            if not sides:
                raise
            raise Refused(
                f"{name_of(paths[sides[0]])} was edited, but its baselines were not saved: {error}"
            ) from error
    return diff


def _diff(name: str, old: str, new: str) -> Iterator[str]:
    """Writes a diff that `git apply` reads."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"):
        yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"

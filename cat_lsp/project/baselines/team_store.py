"""Baselines that a team commits: in `.cat/baselines/`, a file for each target, with a line for each link.

Blank lines part the entries, so that git merges changes to neighbouring ones. Where a merge leaves two entries for one
segment, the one that fits the documents counts.
"""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cat_lsp.bitext.decisions import Decision, Ruling, applied
from cat_lsp.bitext.links import ON_PURPOSE, PLAIN, Baseline, Basis, Link, Side, State, Texts
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.formats.blocks import Segment
from cat_lsp.formats.document import Document
from cat_lsp.project.baselines.local_store import MALFORMED, StoreError, strings
from cat_lsp.project.baselines.renames import Abandoned
from cat_lsp.project.files import atomic
from cat_lsp.text.positions import LINE_END
from cat_lsp.text.words import canonical

VERSION = 2
FOLDER, SUFFIX = ".cat", ".jsonl"
_CONFLICT_MARK = re.compile(r"([<=>|])\1{6}")


@dataclass(frozen=True)
class Shared:
    """Holds what a pair's file in `.cat/` records."""

    path: Path
    text: str
    commits: frozenset[str | None]  # what the target's front matter recorded; a merge may leave several
    links: tuple[Link, ...]  # their segments are detached
    dismissals: tuple[Decision, ...] = ()

    @property
    def decisions(self) -> list[Decision]:
        return [Decision.recording(x.baseline) for x in self.links if x.state is State.IN_STEP and any(x.texts)]

    def links_for(self, documents: tuple[Document, Document]) -> tuple[Link, ...]:
        """Gives the stored links, without the entries that a merge has made redundant."""
        present = [canonical(" ".join(block.text for block in document.blocks)) for document in documents]
        keys = {link: [canonical(text) for text in link.texts] for link in self.links}
        counts = [Counter(key[side] for key in keys.values()) for side in Side]
        kept = dict.fromkeys(self.links)
        doubled = [x for x in self.links if any(keys[x][side] and counts[side][keys[x][side]] > 1 for side in Side)]
        for link in sorted(doubled, key=lambda x: (all(keys[x][side] in present[side] for side in Side), all(x.texts))):
            key = keys[link]
            if any(key[side] and 0 < present[side].count(key[side]) < counts[side][key[side]] for side in Side):
                del kept[link]
                for side in Side:
                    counts[side][key[side]] -= 1
        return tuple(kept)


def location(root: Path | None, target: Path) -> Path | None:
    """Gives the path of a target's shared baselines, or None unless the project shares them."""
    if root is None or not (root / FOLDER / "baselines").is_dir() or not target.is_relative_to(root):
        return None
    return root / FOLDER / "baselines" / (target.relative_to(root).as_posix() + SUFFIX)


def create(root: Path) -> None:
    """Sets up `.cat/` in a project."""
    attributes = root / FOLDER / "baselines" / ".gitattributes"
    _refuse_links(attributes)
    if not attributes.exists():
        atomic.write(attributes, f"*{SUFFIX} merge=union linguist-generated\n".encode())


def abandoned(root: Path) -> Abandoned:
    """Finds the shared baselines whose targets are gone."""

    def found() -> Iterator[tuple[Path, Sequence[Link]]]:
        folder = root / FOLDER / "baselines"
        for path in folder.rglob(f"*{SUFFIX}"):
            with suppress(StoreError):  # a damaged file is only no candidate for a rename
                if not (root / path.relative_to(folder).with_suffix("")).exists() and (stored := load(path)):
                    yield path, stored.links

    return Abandoned(found())


def load(path: Path) -> Shared | None:
    """Reads a file of shared baselines, or gives None if there is none. Raises `StoreError` for a damaged one."""
    _refuse_links(path)
    if not atomic.is_file(path):
        return None
    commits, links, dismissals, number = set(), [], list[Decision](), 0
    try:
        with atomic.opened(path) as file:
            text = file.read().decode("utf-8-sig")
        for number, line in enumerate(LINE_END.split(text), 1):  # noqa: B007
            if not line.strip() or _CONFLICT_MARK.match(line):
                continue
            entry = json.loads(line)
            if "version" not in entry:
                links.append(_link(entry))
                dismissals += [Decision.dismissing(str(code), links[-1].texts) for code in entry.get("dismissed", ())]
            elif entry["version"] > VERSION:
                raise StoreError(f"{path} was written by a newer cat-lsp. Upgrade to use those baselines.")
            else:
                commits.add(entry.get("commit"))
        if not commits:
            raise ValueError("it has no version")
    except (OSError, *MALFORMED) as error:
        raise StoreError(f"{path}:{number} cannot be read ({error}). Restore it, or delete it.") from error
    return Shared(path, text, frozenset(commits), tuple(links), tuple(dismissals))


def save(
    path: Path, pair: Pair, commit: str | None, former: Path | None = None, decisions: Sequence[Decision] = ()
) -> str:
    """Gives what the file holds now. What others have settled in it meanwhile is kept. `former` is its old name."""
    old = load(path)
    pair = applied(pair, old.decisions if old else [])
    dismissed = defaultdict[Texts, set[str]](set)
    for decision in (*decisions, *(old.dismissals if old else ())):
        if decision.ruling is Ruling.DISMISSED:
            dismissed[decision.texts].add(decision.layout)
    codes = ((x, sorted(dismissed.get(Decision.dismissing("", x.baseline.texts).texts, ()))) for x in pair.links)
    kept = (_entry(link, own) for link, own in codes if own or not message_keys.is_told_by_file(pair, link))
    entries = [{"version": VERSION} | ({"commit": commit} if commit else {}), *filter(None, kept)]
    text = "\n".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
    if old and old.text.replace("\r\n", "\n") == text:
        return old.text
    atomic.keep(path, text.encode(errors="replace"), former=former)
    return text


def _refuse_links(path: Path) -> None:
    if Path(os.path.realpath(path)) != path:
        raise StoreError(f"{path} is reached through a symbolic link, so baselines are not kept there.")


def _entry(link: Link, dismissed: list[str]) -> dict[str, Any] | None:
    baseline, before = link.baseline, _before(link.baseline)
    source, target = baseline.texts
    if link.state is State.TARGET_CHANGED and link.polished:
        target = link.texts[Side.TARGET]
    left = link.texts[Side.SOURCE] if link.kind == "code" and link.is_minor else None
    is_there = any(link.segments) and bool(source or target or left)
    was_removed = not (source or target) and before is not None
    if not (is_there or was_removed) or link.is_new_copy:
        return None
    notes = {
        "basis": None if baseline.basis is Basis.SUPPOSED else baseline.basis,
        "before": before,
        "meant": baseline.meant and is_there,
        "shapes": None if link.agreed_shapes == (PLAIN, PLAIN) else link.agreed_shapes,
        "moved": link.moved,
        "left": left,
        "dismissed": dismissed,
    }
    return {"kind": link.kind, "source": source, "target": target} | {key: v for key, v in notes.items() if v}


def _before(baseline: Baseline) -> Texts | None:
    """The texts that a repair of the target started from. If the repair is thrown away, they are the baseline again."""
    if not baseline.earlier or not baseline.repaired or baseline.repaired[0] is not Side.TARGET:
        return None
    source = baseline.earlier.texts[Side.SOURCE]
    return None if source == baseline.texts[Side.SOURCE] else (source, baseline.repaired[1])


def _link(entry: dict[str, Any]) -> Link:
    """An entry of version 1 has neither a basis nor earlier texts."""
    kind, source, target = strings(entry["kind"], entry["source"], entry["target"])
    first, second = strings(*entry.get("shapes", (PLAIN, PLAIN)))
    (seen,) = strings(entry.get("left", source))
    sources, targets = ((Segment.detached(text, kind),) if text else () for text in (seen, target))
    baseline = Baseline((source, target), bool(entry.get("meant")), basis=Basis(entry.get("basis", Basis.SUPPOSED)))
    if "before" in entry:
        old_source, old_target = strings(*entry["before"])
        baseline = replace(baseline, earlier=Baseline((old_source, old_target)), repaired=(Side.TARGET, old_target))
    shapes = (first, second) if source and target else None
    moved, passed_over = bool(entry.get("moved")), ON_PURPOSE if "left" in entry else 0
    return Link((sources, targets), baseline, kind, shapes=shapes, moved=moved, passed_over=passed_over)

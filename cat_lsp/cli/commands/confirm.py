"""`cat-lsp confirm`: says that translations are right as they stand, for whole files or for one line."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cat_lsp.bitext import hazards
from cat_lsp.bitext.link_status import has_drifted, is_marked
from cat_lsp.bitext.links import Link, Side, State
from cat_lsp.bitext.pair import Pair
from cat_lsp.bitext.track import message_keys
from cat_lsp.cli.console import TROUBLE, counted, printable, show, warn
from cat_lsp.features.fixes.batch import Batch
from cat_lsp.features.fixes.source_commit import stamp_edits
from cat_lsp.project.baselines import team_store
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import find_pairs, load_pairs, write_files
from cat_lsp.services.load_pairs import Failed, Opened
from cat_lsp.text.words import shortened

_PLACE = re.compile(r"(.+?):(\d+)(?::\d+)?:?")  # as `check` prints it


def confirm(places: Sequence[str]) -> int:
    """Confirms the marked segments at some places. Each is a file, a folder or FILE:LINE."""
    lines = _lines_by_path(places)
    found = find_pairs.find(list(lines))
    if not found:
        raise UsageError("No pairs were found there.")
    status, count, is_shared = 0, 0, True
    for item in load_pairs.opened(found):
        try:
            if isinstance(item, Failed):
                raise write_files.Refused(item.reason)
            count += _confirm(item, lines)
            is_shared &= bool(team_store.location(item.found.settings.root, item.pairing.paths[Side.TARGET]))
        except write_files.FAILURES as error:
            warn(str(error))
            status = TROUBLE
    warn(f"{counted(count, 'segment')} confirmed.")
    if count and not is_shared:
        warn("That holds on this machine. For your team and CI, run `cat-lsp init` and commit .cat/.")
    return status


def _lines_by_path(places: Sequence[str]) -> dict[Path, set[int] | None]:
    """Groups the places by path, with no lines for a whole file or folder."""
    lines, whole = defaultdict[Path, set[int]](set), []
    for place in places:
        if not Path(place).exists() and (match := _PLACE.fullmatch(place)):
            if Path(match[1]).is_dir():
                raise UsageError(f"{match[1]} is a folder, and has no lines.")
            lines[Path(match[1])].add(int(match[2]))
        else:
            whole.append(Path(place))
    return {**lines, **dict.fromkeys(whole)}


def _confirm(item: Opened, lines: dict[Path, set[int] | None]) -> int:
    pair, name = item.pair, name_of(item.pairing.paths[Side.TARGET])
    if damage := hazards.damage(pair):
        raise write_files.Refused(f"{name}: {damage} Nothing was confirmed.")
    chosen = pair.lookup.sorted(link for given, own in lines.items() for link in _chosen(item, given.resolve(), own))
    batch = Batch(pair, two_way=False)
    for link in chosen:
        batch.confirm(link)
    batch.amend(stamp_edits(batch.pair, item.history, item.found.settings))
    write_files.deliver(item, batch, write=True)
    for link in chosen:
        line = pair.documents[Side.TARGET].lines.number(pair.place(link, Side.TARGET)[0]) + 1
        text = link.texts[Side.TARGET] or f"Left out: {link.texts[Side.SOURCE]}"
        show(printable(f"{name}:{line}: {shortened(text)}") + "\n")
    return len(chosen)


def _chosen(item: Opened, path: Path, lines: set[int] | None) -> list[Link]:
    pair, paths = item.pair, item.pairing.paths
    sides = [side for side in reversed(Side) if paths[side].is_relative_to(path)]
    if not sides:
        return []
    marked = [*pair.where(is_marked), *(run[0] for run in pair.moves)]
    if lines is None:
        return [link for link in marked if _awaits_a_word(pair, link)]
    chosen = []
    for line in sorted(lines):
        if not (here := [link for link in marked if line in _lines_of(pair, link, sides[0])]):
            raise write_files.Refused(
                f"{name_of(path)}:{line} has no mark to confirm, so nothing in {name_of(paths[1])} was confirmed. "
                "A check's fault is dismissed in an editor, or turned off under [checks] in cat-lsp.toml."
            )
        # New text is marked at the end of the sentence before it, and is not what the user means by that line.
        chosen += [link for link in here if link.texts[sides[0]]] or here
    return chosen


def _awaits_a_word(pair: Pair, link: Link) -> bool:
    """Tells whether a link is confirmed with its file. Text that was never translated is so only by its line."""
    is_unfinished = message_keys.is_fuzzy(link) and link.state is State.IN_STEP
    is_stale = has_drifted(pair, link) or link.is_minor or bool(pair.moving_with(link))
    return is_stale or is_unfinished or link.needs_review


def _lines_of(pair: Pair, link: Link, side: Side) -> range:
    start, end = (pair.documents[side].lines.number(at) + 1 for at in pair.place(link, side))
    return range(start, end + 1)

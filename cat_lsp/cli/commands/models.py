"""`cat-lsp models`: lists, downloads and removes."""

import os
import re
import sys
from pathlib import Path

from huggingface_hub import CachedRepoInfo, constants, scan_cache_dir

from cat_lsp.cli.console import TROUBLE, printable, show, warn
from cat_lsp.project.settings import Settings
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services.find_pairs import settings_in
from cat_lsp.text.languages import language_of
from cat_models.catalogue import hub, registry
from cat_models.tasks import CannotAnswer, Direction

_USUAL = [Direction(*both) for other in ("de", "fr", "ro", "zh") for both in (("en", other), (other, "en"))]


def listing() -> int:
    """Lists the models that the catalogue or this folder's settings name, and none that other programs cached."""
    settings = settings_in(Path.cwd())
    rows = [
        (name, _size(repo.size_on_disk) if hub.on_disk(name) else "incomplete", _uses(name, settings))
        for name, repo in _downloaded(settings).items()
    ]
    shipped = {name for way in _USUAL for name in registry.choices(way, "cpu") if os.path.isabs(name)}
    rows += [(registry.shown(name), "shipped", _uses(name, settings)) for name in sorted(shipped)]
    width = max((len(name) for name, _, _ in rows), default=0)
    for name, size, uses in rows:
        show(f"{printable(name):{width}}  {size:>10}  {', '.join(uses)}\n")
    show(f"\nDownloads are kept in {constants.HF_HUB_CACHE}.\n")
    return 0


def download(names: list[str]) -> int:
    """Downloads what the server would fetch for each direction in this folder, and checks it as on a first start."""
    directions, settings, status = [_direction(name) for name in names], settings_in(Path.cwd()), 0
    from cat_models.catalogue.prepare import prepare

    for direction in directions:
        try:
            engine = prepare(direction, settings.models.get(direction), _announce, _report)
        except CannotAnswer as error:
            warn(f'{error} Name one under [models] in cat-lsp.toml, as in {direction} = "path/to/folder".')
            status = TROUBLE
        else:
            show(printable(engine.news or f"{direction} is served by {engine.name} on {engine.device}.") + "\n")
    return status


def remove(names: list[str]) -> int:
    downloaded = _downloaded(settings_in(Path.cwd()))
    if unknown := [name for name in names if name not in downloaded]:
        raise UsageError(f"{unknown[0]} is not a download that `cat-lsp models` lists, so nothing was removed.")
    for name in dict.fromkeys(names):
        repo = downloaded[name]
        scan_cache_dir().delete_revisions(*(revision.commit_hash for revision in repo.revisions)).execute()
        if repo.repo_path.exists():
            raise UsageError(f"{name} could not be removed. Delete {repo.repo_path} yourself.")
        show(f"Removed {printable(name)} ({_size(repo.size_on_disk)}).\n")
    return 0


def _downloaded(settings: Settings) -> dict[str, CachedRepoInfo]:
    repos = scan_cache_dir().repos if os.path.isdir(constants.HF_HUB_CACHE) else ()
    ours = [repo for repo in repos if repo.repo_type == "model" and _uses(repo.repo_id, settings)]
    return {repo.repo_id: repo for repo in sorted(ours, key=lambda repo: repo.repo_id)}


def _uses(name: str, settings: Settings) -> list[str]:
    """Lists the directions that a model can serve. Those of an Opus-MT model are in its name."""
    named = [Direction(*both) for both in re.findall(r"-([a-z]{2,3})-([a-z]{2,3})$", name)]
    uses = [way for way in _USUAL + named if any(name in registry.choices(way, device) for device in ("cpu", "cuda"))]
    return sorted({str(way) for way in (*uses, *(way for way, chosen in settings.models.items() if chosen == name))})


def _direction(name: str) -> Direction:
    match = re.fullmatch(r"([a-z]+(?:-hant)?)-([a-z]+(?:-hant)?)", name.lower())
    source, target = map(language_of, match.groups()) if match else (None, None)
    if not source or not target or source == target:
        raise UsageError(f"{name} is not a direction such as en-de.")
    return Direction(source, target)


def _size(size: int) -> str:
    return f"{size / 1e6:.0f} MB"


def _announce(name: str, size: int) -> bool:
    print(printable(f"Downloading {name} ({_size(size)})" if size else f"Downloading {name}"), file=sys.stderr)
    return True


def _report(text: str, percent: int | None) -> None:
    if percent is None or percent % 10 == 0:
        print(printable(text if percent is None else f"{text}: {percent}%"), file=sys.stderr)

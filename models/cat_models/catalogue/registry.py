"""Which models can serve a direction. The list itself is `catalogue.json`."""

import json
import os
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from cat_models.tasks import Direction


def choices(direction: Direction, device: str) -> list[str]:
    """Hub names, and paths of what ships with the package; the best first."""
    source, target = (language.partition("-")[0] for language in (direction.source, direction.target))
    return [
        shipped_path(model["name"].format(source=source, target=target))
        for model in _catalogue()["models"]
        if source != target and re.fullmatch(model["directions"], str(direction))
        if model.get("device", device) == device
    ]


def adapters(direction: Direction | None = None) -> list[Path]:
    """Those that serve a direction by default, or any. Each knows its base."""
    held = _catalogue()["adapters"].items()
    return [Path(shipped_path(name)) for name, ways in held if not direction or re.fullmatch(ways, str(direction))]


def table(direction: Direction) -> Path | None:
    name = _catalogue()["tables"].get(str(direction))
    return Path(shipped_path(name)) if name else None


def shipped_path(name: str) -> str:
    """The path of what ships under this name. Any other name stays as it is."""
    return next((str(entry) for entry in files("cat_models.weights").iterdir() if entry.name == name), name)


def shown(name: str) -> str:
    """What ships with cat-lsp goes by its name, and not by its path."""
    return Path(name).name if name == shipped_path(Path(name).name) else name


def located(name: str) -> str:
    """For a command line: the path of a local or a shipped model. Any other name is the hub's."""
    return os.path.abspath(name) if os.path.exists(name) else shipped_path(name)


def language_name(tag: str) -> str:
    """In English; the tag itself where the catalogue has no name."""
    return str(_catalogue()["languages"].get(tag, {"name": tag})["name"])


def prompt(model_type: str, direction: Direction) -> str:
    """What goes before the source: T5's instruction, or the token that picks a Marian model's target language."""
    if model_type == "t5":
        return f"translate {language_name(direction.source)} to {language_name(direction.target)}:"
    return str(_catalogue()["languages"].get(direction.target, {}).get("marian", f">>{direction.target}<<"))


@cache
def _catalogue() -> Any:
    return json.loads((files("cat_models.catalogue") / "catalogue.json").read_bytes())

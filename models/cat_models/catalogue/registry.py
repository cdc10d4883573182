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
    """Lists the models that can serve a direction, the best first: hub names, and paths of shipped ones."""
    source, target = (language.partition("-")[0] for language in (direction.source, direction.target))
    return [
        shipped_path(model["name"].format(source=source, target=target))
        for model in _catalogue()["models"]
        if source != target and re.fullmatch(model["directions"], str(direction))
        if model.get("device", device) == device
    ]


def adapters(direction: Direction | None = None) -> list[Path]:
    """Lists the shipped adapters that serve a direction by default, or those of all directions."""
    held = _catalogue()["adapters"].items()
    return [Path(shipped_path(name)) for name, ways in held if not direction or re.fullmatch(ways, str(direction))]


def table(direction: Direction) -> Path | None:
    name = _catalogue()["tables"].get(str(direction))
    return Path(shipped_path(name)) if name else None


def shipped_path(name: str) -> str:
    """Gives the path of what ships under this name. Any other name stays as it is."""
    return next((str(entry) for entry in files("cat_models.weights").iterdir() if entry.name == name), name)


def shown(name: str) -> str:
    """Gives the name that users see: a shipped model goes by its name, and not by its path."""
    return Path(name).name if name == shipped_path(Path(name).name) else name


def located(name: str) -> str:
    """Turns a name on a command line into the path of a local or a shipped model. Any other is the hub's."""
    return os.path.abspath(name) if os.path.exists(name) else shipped_path(name)


@cache
def _catalogue() -> Any:
    return json.loads((files("cat_models.catalogue") / "catalogue.json").read_bytes())

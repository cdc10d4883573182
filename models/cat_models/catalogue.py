"""Which models can serve a direction. The list itself is `catalogue.json`."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any

from cat_models.tasks import Direction


def choices(direction: Direction, device: str) -> list[str]:
    """Hub names, and paths of what ships with the package; the best first."""
    source, target = (language.partition("-")[0] for language in (direction.source, direction.target))
    return [
        str(files("cat_models.weights") / model["name"])
        if model.get("shipped")
        else model["name"].format(source=source, target=target)
        for model in _catalogue()["models"]
        if source != target and re.fullmatch(model["directions"], str(direction))
        if model.get("device", device) == device
    ]


def prompt(model_type: str, direction: Direction) -> str:
    """What goes before the source: T5's instruction, or the token that picks a Marian model's target language."""
    source, target = (_catalogue()["languages"].get(tag, {"name": tag}) for tag in (direction.source, direction.target))
    if model_type == "t5":
        return f"translate {source['name']} to {target['name']}:"
    return str(target.get("marian", f">>{direction.target}<<"))


@cache
def _catalogue() -> Any:
    return json.loads((files("cat_models") / "catalogue.json").read_bytes())

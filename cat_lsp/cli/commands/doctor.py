"""`cat-lsp doctor`: says how cat-lsp sees a file or a folder. It writes nothing and uses no network."""

import platform
import shutil
from collections import Counter
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path

from cat_lsp.cli.console import TROUBLE, counted, printable, show
from cat_lsp.formats.registry import FORMATS
from cat_lsp.project.files.display_names import name_of
from cat_lsp.project.settings import FILE_NAME, Settings, SettingsError, settings_for
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import find_pairs, load_pairs
from cat_lsp.services.find_pairs import Found
from cat_lsp.services.load_pairs import Failed
from cat_models.catalogue import hub, registry
from cat_models.tasks import Direction

_LISTED = 10  # pairs
_PROBLEM = "Problem: "


def doctor(path: Path | None) -> int:
    path = path or Path.cwd()
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    no_git = [] if shutil.which("git") else ["git is not installed, so changes that were made elsewhere are not found."]
    said = _section(f"cat-lsp {version('cat-lsp')}, Python {platform.python_version()}", no_git)
    try:
        settings = settings_for(path.resolve() / "any" if path.is_dir() else path.resolve())
        survey = find_pairs.survey([path])
    except (SettingsError, UsageError) as error:
        _section("Settings", [f"{_PROBLEM}{error}", "Nothing under that file is paired until it is fixed."])
        return TROUBLE
    said += _section("Settings", _settings(settings))
    found = survey.pairs
    sourceless = [f"{name_of(file.path)}: {file.described(name_of)}" for file in survey.sourceless[:_LISTED]]
    said += _section("Pairs", [*([*_pairs(found), *sourceless] or _unpaired(path)), *survey.warnings])
    device, about = _device()
    said += _section("Device", [about])
    choices = dict.fromkeys((way, item.settings.models.get(way)) for item in found for way in _directions(item))
    none = "Machine output is off." if found else "None is loaded without a pair."
    said += _section("Models", [_model(way, chosen, device) for way, chosen in choices] or [none])
    return TROUBLE if any(line.startswith(_PROBLEM) for line in said) else 0


def _section(title: str, lines: list[str]) -> list[str]:
    show("".join([f"{title}\n", *(f"  {printable(line)}\n" for line in lines)]))
    return lines


def _settings(settings: Settings) -> list[str]:
    if not settings.root:
        return [
            f"No {FILE_NAME}, so the defaults hold. A model loads once you edit a paired file or ask for something."
        ]
    plain = [field for field in fields(settings) if field.name not in ("root", "models_on")]
    values = {field.name: (getattr(settings, field.name), field.default) for field in plain}
    lines = [
        f"{name} = {str(value).lower() if isinstance(value, bool) else value}"
        for name, (value, default) in values.items()
        if isinstance(value, str | bool | int) and value != default
    ]
    if not settings.models_on:
        lines.append("models = off")
    lines += [f"pairs: {rule.source} → {rule.target}{', two-way' if rule.two_way else ''}" for rule in settings.pairs]
    lines += [f"standalone: {pattern}" for pattern in settings.standalone]
    return [name_of(settings.root / FILE_NAME), *lines]


def _pairs(found: list[Found]) -> list[str]:
    lines = []
    for item in load_pairs.opened(found[:_LISTED]):
        pairing = item.pairing
        names = f"{' → '.join(map(name_of, dict.fromkeys(pairing.paths)))} ({' → '.join(pairing.locales)})"
        if isinstance(item, Failed):
            lines.append(f"{_PROBLEM}{names}: {item.reason}")
        elif item.refusal or item.unseen:
            lines += [f"{_PROBLEM}{names}: {item.refusal or item.unseen}", *item.history.problems]
        else:
            known = (
                "with baselines" if item.stored or item.history.is_known else "with no history, so taken to be in step"
            )
            lines += [f"{names}, {'two-way, ' if item.found.settings.two_way else ''}{known}", *item.history.problems]
    if rest := Counter(" → ".join(item.pairing.locales) for item in found[_LISTED:]):
        lines.append("And more: " + ", ".join(f"{counted(count, 'pair')} {way}" for way, count in rest.items()))
    return lines


def _unpaired(path: Path) -> list[str]:
    if path.is_dir():
        why = "No file here has a partner, such as README.de.md beside README.md, or de/a.md beside en/a.md."
    elif path.suffix.lower() not in FORMATS:
        return [f"{path.name} is not of a kind that cat-lsp reads: {', '.join(FORMATS)}."]
    else:
        why = f"{path.name} has no partner: no file has its path with another language's code in it."
    return [
        why,
        "Both files must exist; an empty one will do. A supposed translation that is in English does not count.",
        f"For another layout, add [[pairs]] to {FILE_NAME}.",
    ]


def _directions(item: Found) -> list[Direction]:
    forward = Direction(*item.pairing.languages)
    if not item.settings.models_on or forward.source == forward.target:
        return []
    return [forward] if item.pairing.is_one_file else [forward, forward.reversed]


def _device() -> tuple[str, str]:
    try:
        import torch

        from cat_models.decoder.kernels import Backend
    except (ImportError, OSError) as error:
        return "cpu", f"{_PROBLEM}PyTorch cannot be loaded, so no model runs: {error}"
    backend = Backend.best()
    if backend.device == "cuda":
        why = torch.cuda.get_device_name()
    else:
        why = "it finds no GPU" if torch.version.cuda else "it was built without CUDA"
    return backend.device, f"{backend.device} ({backend.precision}). PyTorch {torch.__version__}: {why}."


def _model(direction: Direction, chosen: str | None, device: str) -> str:
    names = [registry.shipped_path(chosen)] if chosen else registry.choices(direction, device)
    try:
        held = {name: hub.on_disk(name) for name in names}
    except (OSError, ValueError) as error:
        return f"{_PROBLEM}{direction}: {chosen} cannot be used: {error}."
    states = [
        f"{registry.shown(name)} ({'on this machine' if folder else 'not downloaded'})" for name, folder in held.items()
    ]
    line = f"{direction}: {', else '.join(states)}"
    if chosen:
        line += f", chosen in {FILE_NAME}"
    return line if any(held.values()) else f"{line}. Fetch it with: cat-lsp models download {direction}"

"""The speed benchmark: every request and every command, on a page, on three large inputs and on a tenth of each."""

import argparse
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks import speed_commands as commands
from benchmarks import speed_inputs as inputs
from benchmarks import speed_models as models
from benchmarks.speed_requests import KEYS, Figures, memory_over_edits, time_requests
from cat_training.data.corpus import rows

PARTS = (*inputs.SIZES, "models", "edits")
_EDITS = 20_000
_MB = 1e6
_NOISE_S = 0.05  # the growth of a shorter time is chance, as is that of a "slowest" one, so no must rests on them
_UNITS = {"Requests, ms": 1e-3, "Commands, s": 1.0, "Peak memory, MB": _MB}
_UNITS |= {"With models, ms": 1e-3, "Server and worker, MB": _MB, "Server after so many edits, MB": _MB}
Table = dict[str, Figures]  # by input


def measure_speed(files: Sequence[Path], parts: Sequence[str] = PARTS, scale: float = 1.0) -> None:
    """Prints Markdown. Only the part `models` loads any. `scale` shrinks the large inputs and the number of edits."""
    sentences = [(row["en"], row["de"]) for file in files for row in rows(file) if "en" in row and "de" in row]
    if not sentences:
        raise ValueError("the files have no lines with the keys en and de")
    tables: dict[str, Table] = {title: defaultdict(dict) for title in _UNITS}
    requests, timed, peaks, with_models, held, edited = tables.values()

    @contextmanager
    def made(name: str, settings: str = 'models = "off"') -> Iterator[inputs.Project]:
        kind, _, tenth = name.partition(" / ")
        size = inputs.SIZES[kind] * (1 if kind == "page" else scale) / int(tenth or 1)
        print(f"{name}, {settings}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            yield inputs.make(Path(folder), kind, round(size), sentences, settings)

    names = [name for kind in inputs.SIZES if kind in parts and kind != "page" for name in (f"{kind} / 10", kind)]
    if "page" in parts or "book" in parts:
        names.insert(0, "page")
    for name in names:
        with made(name) as project:
            for command, arguments in (commands.COMMANDS | (commands.ON_A_PAGE if name == "page" else {})).items():
                timed[name][command], peaks[name][command] = commands.time_command(project, arguments)
            requests[name], peaks[name]["serve"] = time_requests(project)
            inputs.restore(project)
            for command, arguments in commands.LAST.items():
                timed[name][command], peaks[name][command] = commands.time_command(project, arguments)
    if "models" in parts:
        with made("page", models.SETTINGS) as project:
            models.fetch_models(project)
        for name in ("page", "book"):
            with made(name, models.SETTINGS) as project:
                with_models[name], held[name] = models.time_models(project)
    if "edits" in parts:
        with made("page") as project:
            edited["page"] = {f"{n:,}": size for n, size in memory_over_edits(project, round(_EDITS * scale)).items()}
    for title, table in tables.items():
        _print_table(title, table)
    print("| Must | Measured | Limit | Holds |\n|---|---:|---:|---|")
    for must, value, limit in _musts(tables):
        print(f"| {must} | {_number(value)} | {limit:g} | {'yes' if value <= limit else '**no**'} |")


def _growth(table: Table, name: str) -> Figures:
    """From a tenth of the input to all of it."""
    tenth = table.get(f"{name} / 10", {})
    return {row: value / tenth[row] for row, value in table[name].items() if row in tenth}


def _print_table(title: str, table: Table) -> None:
    columns: list[tuple[str, Figures]] = []
    for name, figures in table.items():
        columns.append((name, {row: value / _UNITS[title] for row, value in figures.items()}))
        columns += [("×", growth)] if (growth := _growth(table, name)) else []
    if columns:
        print(f"| {title} | {' | '.join(name for name, _ in columns)} |\n|---|{'---:|' * len(columns)}")
        for row in dict.fromkeys(row for _, figures in columns for row in figures):
            print(f"| {row} | {' | '.join(_number(x[row]) if row in x else '' for _, x in columns)} |")
        print()


def _musts(tables: dict[str, Table]) -> Iterator[tuple[str, float, float]]:
    """Each with its figure and its limit, as far as it was measured."""
    requests, timed, peaks, with_models, held, edited = tables.values()
    for table, how in ((requests, "no model"), (with_models, "with models")):
        for key in KEYS if "book" in table else ():
            yield f"A {key}, book against page, {how}", table["book"][key] / table["page"][key], 2
    for what, group in (("time", (requests, timed)), ("memory", (peaks,))):
        found = [
            (ratio, f"{row}, {name}")
            for table in group
            for name in table
            for row, ratio in _growth(table, name).items()
            if table[name][row] > _NOISE_S and not row.startswith("slowest")
        ]
        if found:
            yield f"Ten times the input: {what}, at worst ({max(found)[1]})", max(found)[0], 12
    if "page" in timed:
        yield "`--help`, s", timed["page"]["--help"], 0.2
    for name in with_models:
        yield f"First suggestion in the {name}, s", with_models[name][models.FIRST], 5
        yield f"Server and worker, {models.ONE_WAY}, {name}, MB", held[name][models.ONE_WAY] / _MB, 1000
        yield f"Server and worker, {models.BOTH_WAYS}, {name}, MB", held[name][models.BOTH_WAYS] / _MB, 2000
    for sizes in edited.values():
        *_, half, _, whole = sizes.values()
        yield "Memory after all edits, against half of them", whole / half, 1.05


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="JSON lines with the keys en and de")
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--scale", type=float, default=1.0, help="of the large inputs, for a quick run")
    given = parser.parse_args()
    measure_speed(given.files, given.part or PARTS, given.scale)

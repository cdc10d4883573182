"""Does the work that reads a whole project in a process of its own, so that no key waits for it.

The process reads one job as a line of JSON and prints one answer. It ends early if its input closes.
"""

import asyncio
import json
import os
import sys
import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cat_lsp.bitext.links import Side
from cat_lsp.memory.translations.database import MemoryUnusable
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.resources import ProjectResources
from cat_lsp.project.settings import SettingsError, settings_for
from cat_lsp.project.usage_error import UsageError
from cat_lsp.services import checking, memory_update
from cat_lsp.text.saved_text import BrokenFile
from cat_models.tasks import Direction

# -P: no module is imported from the user's project.
COMMAND = [sys.executable, "-P", "-m", "cat_lsp.services.project_process"]
_NICE = 5
_Json = dict[str, Any]


class JobFailed(Exception):
    """The process could not do its job. The message says why."""


@dataclass(frozen=True)
class Differences:
    """Counts the differences in one pair that its project may tolerate."""

    signature: str  # of the pair when they were counted
    counts: Counter[str]


async def update_memory(resources: ProjectResources, pairing: Pairing, *, whole: bool) -> list[BrokenFile | str]:
    """Runs `memory_update.update` for one pair, or for its `whole` project."""
    job = {
        "do": "update_memory",
        "root": str(resources.root),
        "fence": resources.fence and str(resources.fence),
        "direction": pairing.locales,
        "rivals": sorted(pairing.rivals),
        "target": str(pairing.paths[Side.TARGET]),
        "whole": whole,
    }
    answer = await _run(job, "The memory could not be brought up to date.")
    return [*(BrokenFile(Path(path), line, cause) for path, line, cause in answer["faults"]), *answer["warnings"]]


async def count_differences(scope: checking.Scope, known: Mapping[Path, Differences]) -> dict[Path, Differences]:
    """Counts the differences in each pair of a scope, by target. It reads only those that are not as `known`."""
    job = {
        "do": "count_differences",
        "root": str(scope.root),
        "fence": scope.fence and str(scope.fence),
        "language": scope.language,
        "known": {str(target): each.signature for target, each in known.items()},
    }
    answer = await _run(job, "The project's other pairs could not be read, so the checks may mark what it tolerates.")
    fresh = {Path(x): Differences(signature, Counter(counts)) for x, signature, counts in answer["changed"]}
    return {target: known[target] for target in map(Path, answer["unchanged"])} | fresh


async def _run(job: _Json, failure: str) -> _Json:
    pipe = asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(*COMMAND, stdin=pipe, stdout=pipe)
    except OSError as error:
        raise JobFailed(f"{failure} {error}") from error
    assert process.stdin and process.stdout
    try:
        process.stdin.write(json.dumps(job).encode() + b"\n")
        printed = await process.stdout.read()
    finally:
        process.stdin.close()
    await process.wait()
    try:
        answer: _Json = json.loads(printed)
    except ValueError as error:  # it crashed, and has left its traceback in the log
        raise JobFailed(failure) from error
    if "error" in answer:
        raise JobFailed(answer["error"])
    return answer


def _update_memory(job: _Json, root: Path, fence: Path | None) -> _Json:
    resources = ProjectResources.of([root], settings_for(root / "any", fence))
    directions = {Direction(*job["direction"]): job["rivals"]}
    problems = memory_update.update(resources, directions, [Path(job["target"])], whole=job["whole"])
    return {
        "faults": [[str(x.path), x.line, x.cause] for x in problems if isinstance(x, BrokenFile)],
        "warnings": [x for x in problems if isinstance(x, str)],
    }


def _count_differences(job: _Json, root: Path, fence: Path | None) -> _Json:
    unchanged, changed, signatures = [], [], {}
    for found in checking.Scope(root, job["language"], fence).pairs():
        target = found.pairing.paths[Side.TARGET]
        signatures[target] = memory_update.signature_of(found.pairing)
        if job["known"].get(str(target)) == signatures[target]:
            unchanged.append(str(target))
        else:
            changed.append(found)
    counted = [[str(target), signatures[target], counts] for target, counts in checking.differences_in(changed)]
    return {"unchanged": unchanged, "changed": counted}


def _end_with_input() -> None:
    os.read(0, 1)
    os._exit(0)


def _serve() -> None:
    if not (line := sys.stdin.buffer.readline()).endswith(b"\n"):
        return
    job = json.loads(line)
    threading.Thread(target=_end_with_input, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICE)
    do = {"update_memory": _update_memory, "count_differences": _count_differences}[job["do"]]
    try:
        answer = do(job, Path(job["root"]), Path(job["fence"]) if job["fence"] else None)
    except (MemoryUnusable, SettingsError, UsageError) as error:
        answer = {"error": str(error)}
    print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()

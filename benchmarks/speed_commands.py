"""Times the commands of `cat-lsp`."""

import subprocess
import sys

from benchmarks.speed_inputs import OPENING, Project

# A process counts its parent's memory as its own peak, so a small one stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, time.perf_counter() - began, 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
COMMANDS = {
    "check": ["check"],
    "sync": ["sync"],
    "memory export": ["memory", "export", "../all.tmx"],  # the first to fill the memory
    "memory search": ["memory", "search", OPENING[2][0]],
}
ON_A_PAGE = {  # their work does not grow with a project, or it is that of another command
    "--help": ["--help"],
    "models": ["models"],
    "memory import": ["memory", "import", "../all.tmx"],
    "memory forget": ["memory", "forget", "../all.tmx"],
}
LAST = {"doctor": ["doctor"], "init": ["init"]}  # `init` leaves baselines, which would spare the others their work


def time_command(project: Project, arguments: list[str]) -> tuple[float, float]:
    """Its seconds, and the peak bytes of its largest process."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, "-P", "-m", "cat_lsp", *arguments]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True, check=True)
    status, seconds, peak = map(float, done.stdout.split())
    if status not in (0, 1) or "Traceback" in done.stderr:
        raise ValueError(f"cat-lsp {' '.join(arguments)} failed: {done.stderr.strip()}")
    return seconds, peak

"""Replaces files so that a kill, a full disk or a power cut leaves the old one or the new one.

A draft is written at once, so a disk that takes none says so to the writer. The slow part is `commit`, which flushes
the drafts and only then renames them. The server defers that to a thread, and `init` does it for many files together.
"""

import io
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

_FEW = 50  # files that are flushed one by one; for more, one flush of everything is quicker


@dataclass(frozen=True, eq=False)
class _Draft:
    path: Path
    file: Path  # `path` itself, where that was appended to
    former: Path | None = None  # goes once this is in place


_waiting: list[_Draft] = []
_newest: dict[Path, Path] = {}  # each path's last draft, which is gone once it is committed
_committing = threading.RLock()
_schedules: list[Callable[[], object]] = []


def write(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replaces a file now. A file that exists keeps its permissions, and a symbolic link is replaced, not followed."""
    _commit([_Draft(path, _drafted(path, data, mode))])


def keep(path: Path, data: bytes, mode: int = 0o666, former: Path | None = None) -> None:
    """Replaces a file that is read through `opened`, so the write may be deferred. `former` is its old name."""
    _newest[path] = _drafted(path, data, mode)
    _add(_Draft(path, _newest[path], former))


def append(path: Path, data: bytes, mode: int) -> None:
    """Adds to the end of a file."""
    with _naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode)
        with path.open("ab") as file:
            file.write(data)
    _add(_Draft(path, path))


def is_file(path: Path) -> bool:
    return os.path.isfile(_newest.get(path, path)) or os.path.isfile(path)


def opened(path: Path) -> BinaryIO:
    """Opens a file as this process last wrote it, committed or not."""
    with suppress(FileNotFoundError):
        if draft := _newest.get(path):
            return io.BytesIO(draft.read_bytes())  # Windows renames no open file
    return path.open("rb")


@contextmanager
def deferred(schedule: Callable[[], object]) -> Iterator[None]:
    """Defers writes. Within it, `schedule` hears of each draft and sees to a `commit`."""
    _schedules.append(schedule)
    try:
        yield
    finally:
        _schedules.pop()
        commit()


def commit(least: int = 1) -> None:
    """Puts all waiting files in place, if there are at least so many. Any thread may call it."""
    with _committing:
        if len(drafts := _waiting[:]) >= least:
            try:
                _commit(drafts)
            finally:
                del _waiting[: len(drafts)]


def flush(paths: Collection[Path]) -> None:
    """Waits until these files or folders are on the disk."""
    if len(paths) > _FEW and sys.platform == "linux":  # elsewhere, `sync` does not wait
        return os.sync()
    for path in paths:
        try:
            handle = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)
        except OSError as error:
            # Windows opens no folder, and flushes only what is open for writing.
            if not isinstance(error, PermissionError) and not path.is_dir():
                raise


def _add(draft: _Draft) -> None:
    _waiting.append(draft)
    (_schedules or [commit])[-1]()


def _drafted(path: Path, data: bytes, mode: int) -> Path:
    with _naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=path.parent, prefix=".cat-"), "draft")
        try:
            draft.with_name(".gitignore").write_bytes(b"*")  # what a killed process leaves is never committed
            draft.touch(mode)
            draft.write_bytes(data)
            if path.exists():
                shutil.copymode(path, draft)
        except BaseException:
            shutil.rmtree(draft.parent, ignore_errors=True)
            raise
    return draft


def _commit(drafts: list[_Draft]) -> None:
    """A file that fails keeps no other from its place."""
    errors, together = [], len(drafts) > _FEW
    try:
        if together:
            flush([draft.file for draft in drafts])
        for draft in drafts:
            try:
                with _naming(draft.path):
                    if not together:
                        flush([draft.file])
                    if draft.file != draft.path:
                        os.replace(draft.file, draft.path)
                    if draft.former and draft.former != draft.path:
                        draft.former.unlink(missing_ok=True)
            except OSError as error:
                errors.append(error)
    finally:
        for draft in drafts:
            if draft.file != draft.path:
                shutil.rmtree(draft.file.parent, ignore_errors=True)
    flush({draft.path.parent for draft in drafts})
    if errors:
        raise errors[0]


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error

"""Finds a model on disk or downloads it. Only data files are fetched, never code."""

import io
import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import (
    HfApi,
    constants,
    get_hf_file_metadata,
    get_session,
    hf_hub_download,
    hf_hub_url,
    hf_raise_for_status,
    try_to_load_from_cache,
)
from platformdirs import user_cache_path
from tqdm import tqdm

_VOCABULARY = re.compile(r"[\w.-]+\.(model|spm)|(target_)?vocab\.json")  # SentencePiece's files, and the ids of pieces
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_ANONYMOUS = {"User-Agent": "cat-lsp", "Accept-Encoding": "identity"}
_TIMEOUT_S = 15


def on_disk(name: str) -> Path | None:
    """Finds the user's own folder or file, or a whole earlier download. It needs no network."""
    if os.path.isabs(name):
        if not os.path.exists(name):
            raise FileNotFoundError(
                f"there is no such {'file' if Path(name).suffix in ('.npz', '.safetensors') else 'folder'}"
            )
        return Path(name)
    if not isinstance(config := try_to_load_from_cache(name, "config.json"), str):
        return None
    folder = Path(config).parent
    held = _sizes(folder)
    with suppress(OSError, ValueError):  # another program downloaded it
        if not dict(json.loads(_record(folder).read_bytes())).items() <= held.items():
            return None
    has_two_splitters = sum(name.endswith(".spm") for name in held) == 2 and "vocab.json" in held
    has_vocabulary = has_two_splitters or any(name.endswith(".model") for name in held)
    return folder if has_vocabulary and held.keys() & _WEIGHTS else None


def fetched(name: str) -> Path:
    """Finds a model, and downloads it without asking if it is not there. It is for the command line."""
    return on_disk(name) or download(name, needed_files(name), lambda percent: None)


@contextmanager
def _online() -> Iterator[None]:
    """The hub's answers and the disk's faults are `OSError`s. Those of the HTTP library's connections are not."""
    try:
        yield
    except (OSError, ValueError):
        raise
    except Exception as error:
        raise ConnectionError(f"the connection to the hub failed ({error})") from error


@_online()
def needed_files(name: str) -> dict[str, int]:
    """Lists the files to download, with their sizes. It sends the user's token, so it needs their consent."""
    held = {file.rfilename for file in HfApi().model_info(name, timeout=_TIMEOUT_S).siblings or []}
    return {file: get_hf_file_metadata(hf_hub_url(name, file)).size or 0 for file in _needed_among(held)}


@_online()
def public_size(name: str) -> int:
    """Asks the hub how many bytes a model has. The hub learns the model's name and nothing else.

    The library's own calls would send a token and the versions of Python and PyTorch, and fetch data for telemetry.
    """
    listing = _ask("GET", f"{constants.ENDPOINT}/api/models/{name}").json()
    held = {file["rfilename"] for file in listing.get("siblings") or []}
    return sum(_public_size(hf_hub_url(name, file)) for file in _needed_among(held))


def _public_size(url: str) -> int:
    """The hub states a large file's size where it redirects to another host, which then need not be asked."""
    answer = get_session().head(url, headers=_ANONYMOUS, timeout=_TIMEOUT_S, follow_redirects=False)
    if size := answer.headers.get("X-Linked-Size"):
        return int(size)
    if not answer.is_success:
        answer = _ask("HEAD", url)
    return int(answer.headers.get("Content-Length", 0))


def _ask(method: str, url: str) -> Any:
    answer = get_session().request(method, url, headers=_ANONYMOUS, timeout=_TIMEOUT_S, follow_redirects=True)
    hf_raise_for_status(answer)
    return answer


def _needed_among(held: Collection[str]) -> list[str]:
    """The configuration comes last, so a download that is cut off is not taken for a model."""
    weights = [file for file in _WEIGHTS if file in held][:1]
    if not weights:
        raise FileNotFoundError(f"it has neither {' nor '.join(_WEIGHTS)}")
    return [*weights, *small_files(held)]


def small_files(names: Collection[str]) -> list[str]:
    """Picks what a model needs beside its weights: the vocabulary, and then the configuration."""
    return [*sorted(filter(_VOCABULARY.fullmatch, names)), *(name for name in names if name == "config.json")]


@_online()
def download(name: str, sizes: dict[str, int], report: Callable[[int], None]) -> Path:
    """Downloads a model's files, and gives `report` each new percentage. A file that was cut short is fetched again."""
    done, percent, total = 0, -1, max(sum(sizes.values()), 1)

    class Progress(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float = 1) -> None:
            nonlocal percent
            super().update(n)
            if (now := min(int(100 * (done + self.n) / total), 100)) > percent:
                percent = now
                report(percent)

    for file, size in sizes.items():
        path = Path(hf_hub_download(name, file, tqdm_class=Progress))
        if size and path.stat().st_size != size:
            hf_hub_download(name, file, tqdm_class=Progress, force_download=True)
        for abandoned in path.parents[2].glob(f"blobs/{path.resolve().name}.*.incomplete"):  # by a killed process
            abandoned.unlink(missing_ok=True)
        done += size
    with suppress(OSError):
        (record := _record(path.parent)).parent.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps({file: (path.parent / file).stat().st_size for file in sizes}), encoding="utf-8")
    return path.parent


def _sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.iterdir() if path.exists()}


def _record(snapshot: Path) -> Path:
    """Of the sizes that its files had when they were downloaded."""
    return user_cache_path("cat-lsp") / "downloads" / f"{snapshot.parents[1].name}-{snapshot.name}.json"

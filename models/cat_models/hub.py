"""Finds a model on disk or downloads it. Only data files are fetched, never code."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from tqdm import tqdm

SMALL_FILES = ("spiece.model", "source.spm", "target.spm", "vocab.json", "target_vocab.json", "config.json")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


def on_disk(name: str) -> Path | None:
    """A folder or file of the user's, or a whole earlier download. Needs no network."""
    if os.path.isabs(name):
        if not os.path.exists(name):
            raise FileNotFoundError(
                f"there is no such {'file' if Path(name).suffix in ('.npz', '.safetensors') else 'folder'}"
            )
        return Path(name)
    if not isinstance(config := try_to_load_from_cache(name, "config.json"), str):
        return None
    held = {path.name for path in Path(config).parent.iterdir() if path.exists()}
    has_vocabulary = "spiece.model" in held or held >= {"source.spm", "target.spm", "vocab.json"}
    return Path(config).parent if has_vocabulary and held.intersection(_WEIGHTS) else None


def fetched(name: str) -> Path:
    """For the command line, which downloads without asking."""
    return on_disk(name) or download(name, needed_files(name), lambda percent: None)


def needed_files(name: str) -> dict[str, int]:
    """With their sizes. The configuration comes last, so a download that is cut off is not taken for a model."""
    held = {file.rfilename for file in HfApi().model_info(name, timeout=15).siblings or []}
    weights = [file for file in _WEIGHTS if file in held][:1]
    if not weights:
        raise FileNotFoundError(f"it has neither {' nor '.join(_WEIGHTS)}")
    files = [file for file in (*weights, *SMALL_FILES) if file in held]
    return {file: get_hf_file_metadata(hf_hub_url(name, file)).size or 0 for file in files}


def download(name: str, sizes: dict[str, int], report: Callable[[int], None]) -> Path:
    """`report` gets each new percentage."""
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
        path = hf_hub_download(name, file, tqdm_class=Progress)
        done += size
    return Path(path).parent

"""Reads a memory, a glossary or the settings from disk, and names the line at which that fails."""

import json
from pathlib import Path

from cat_lsp.text.positions import LINE_END


class BrokenFile(ValueError):
    """A file, or one line of it, cannot be read. The message starts with FILE:LINE:."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause}")
        self.path, self.line, self.cause = path, line, cause


def read_text(path: Path, largest: int) -> str:
    """Reads a file of at most `largest` bytes, in any encoding of Unicode. Raises `BrokenFile`."""
    try:
        if path.exists() and not path.is_file():
            raise BrokenFile(path, 1, "This is not a file.")
        if path.stat().st_size > largest:
            raise BrokenFile(path, 1, f"The file is larger than {largest // 10**6} MB. Split it.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise BrokenFile(path, 1, f"The file cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = len(LINE_END.findall(error.object[: error.start].decode(error.encoding, "replace"))) + 1
        raise BrokenFile(path, line, f"This is not {error.encoding.upper()}. Save the file as UTF-8.") from error

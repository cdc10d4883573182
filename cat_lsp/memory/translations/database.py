"""The translation memory: one SQLite file that answers in both directions."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rapidfuzz import fuzz, process

from cat_lsp.formats.messages.entries import value_block
from cat_lsp.memory.translations import index
from cat_lsp.text.words import canonical
from cat_models.tasks import Direction
from cat_text.letters import UNSPACED, WORD

VERSION = 1
LEAST = 70  # the score of a fuzzy match
LONGEST = 5000  # characters of a segment
_UNINDEXED = 500  # the newest texts are compared one by one, so that saving a file need not touch the index
_BATCH = 100_000  # texts that are indexed at once
_SCHEMA = f"""
CREATE TABLE directions (id INTEGER PRIMARY KEY, source TEXT, target TEXT, UNIQUE (source, target));
CREATE TABLE origins (id INTEGER PRIMARY KEY, name BLOB, direction INTEGER, stamp TEXT, UNIQUE (name, direction));
CREATE TABLE texts (id INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER UNIQUE, direction INTEGER, text TEXT);
CREATE TABLE units (origin INTEGER, source INTEGER, target INTEGER, PRIMARY KEY (origin, source, target)) WITHOUT ROWID;
CREATE INDEX units_by_source ON units (source);
CREATE INDEX units_by_target ON units (target);
CREATE TABLE progress (indexed INTEGER, deleted INTEGER);
INSERT INTO progress VALUES (0, 0);
{index.SCHEMA};
PRAGMA user_version = {VERSION}"""


class MemoryUnusable(Exception):
    """The file cannot be used, and is left as it is."""


@dataclass(frozen=True)
class MemoryMatch:
    """A translation from the memory, with where it came from and how well its source fits."""

    source: str
    target: str
    origins: tuple[str, ...]
    score: int = 100  # the likeness of the sources' characters in %; 100 only where they are the same


class Memory:
    """Stores translations and finds them again.

    It belongs to one thread. Other threads and processes open their own, and read while one of them writes.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
            if self._one("SELECT count(*) FROM sqlite_master") == 0:
                with suppress(sqlite3.OperationalError):  # it does not wait for another process that does the same
                    self._db.execute("PRAGMA journal_mode = WAL")
                with self._transaction():
                    for statement in _SCHEMA.split(";") if self._one("PRAGMA user_version") == 0 else ():
                        self._db.execute(statement)
            if (found := self._one("PRAGMA user_version")) != VERSION:
                self.close()
                cause = "was written by a newer cat-lsp. Upgrade to use it" if found else "is no memory of cat-lsp"
                raise MemoryUnusable(f"{path} {cause}.")
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA mmap_size = 2000000000")
            self._db.execute("PRAGMA journal_size_limit = 4000000")

    def close(self) -> None:
        self._db.close()

    def replace(self, origin: str, direction: Direction, pairs: Iterable[tuple[str, str]], stamp: str = "") -> int:
        """Makes `pairs` all that the origin holds, or changes nothing if reading them fails. Gives their number.

        A pair with an empty side, or with one longer than `LONGEST`, is left out.
        """
        with self._transaction():
            ways = direction, direction.reversed
            self._db.executemany(
                "INSERT OR IGNORE INTO directions VALUES (NULL, ?, ?)", [(way.source, way.target) for way in ways]
            )
            forth, back = map(self._direction, ways)
            number = self._one(
                "INSERT INTO origins VALUES (NULL, ?1, ?2, ?3) ON CONFLICT DO UPDATE SET stamp = ?3 RETURNING id",
                *(_name(origin), forth, stamp),
            )
            texts = (
                (_tidy(source), _tidy(target)) for source, target in pairs if max(len(source), len(target)) <= LONGEST
            )
            units = {(self._text(forth, a), self._text(back, b)) for a, b in texts if a and b}
            self._keep_only(number, units)
            return len(units)

    def forget(self, origin: str) -> None:
        """Removes an origin and the translations that only it holds."""
        with self._transaction():
            for (number,) in self._db.execute(
                "DELETE FROM origins WHERE name = ? RETURNING id", (_name(origin),)
            ).fetchall():
                self._keep_only(number, set())

    def origins(self) -> dict[str, str]:
        """Lists each origin with its stamp, by which the caller tells whether it changed."""
        with self._explained():
            return {_named(name): stamp for name, stamp in self._db.execute("SELECT name, stamp FROM origins")}

    def exact(self, text: str, direction: Direction) -> list[MemoryMatch]:
        """Finds the translations of this very text."""
        with self._explained():
            query = "SELECT id, text FROM texts WHERE digest = ?"
            rows = self._db.execute(query, (_digest(self._direction(direction), _tidy(text)),)).fetchall()
            return [match for number, source in rows for match in self._matches(number, source)]

    def lookup(self, text: str, direction: Direction, *, least: int = LEAST, limit: int = 5) -> list[MemoryMatch]:
        """Finds exact and fuzzy matches, the best first. Of one source's translations, the commonest comes first."""
        if not (text := _tidy(text)) or len(text) > LONGEST:
            return []
        with self._explained():
            way = self._direction(direction)
            texts = dict(self._texts(index.candidates(self._db, way, text, least / 100)) + self._unindexed(way))
            found = self.exact(text, direction)
            for source, score, number in process.extract(
                text, texts, scorer=fuzz.ratio, score_cutoff=least, limit=limit + 1
            ):
                if canonical(source) != canonical(text):
                    found += self._matches(number, source, min(int(score), 99))
            return found[:limit]

    def concordance(self, phrase: str, direction: Direction, limit: int = 50) -> list[MemoryMatch]:
        """Finds the newest segments whose source has these words in a row, in any case. The last word may go on."""
        if not (words := WORD.findall(phrase[:LONGEST].lower())):
            return []
        starts_word = rf"(?:(?<![^\W_{UNSPACED}])|(?=[{UNSPACED}]))"
        ends_word = "" if len(words[-1]) > 2 else rf"(?:(?![^\W_{UNSPACED}])|(?<=[{UNSPACED}]))"
        pattern = re.compile(starts_word + r"[\W_]*".join(map(re.escape, words)) + ends_word)
        with self._explained():
            way = self._direction(direction)
            ids = index.containing(self._db, way, phrase[:LONGEST])
            pages = (self._texts(ids[at : at + 500]) for at in range(0, len(ids), 500))
            rows = (row for pages in ([self._unindexed(way)], pages) for page in pages for row in reversed(page))
            hits = (match for row in rows if pattern.search(row[1].lower()) for match in self._matches(*row))
            return list(islice(hits, limit))

    def units(self) -> Iterator[tuple[str, str, str, str]]:
        """Yields every pair once: the source's language and text, then the target's."""
        with self._explained():
            yield from self._db.execute(
                "SELECT d.source, a.text, d.target, b.text FROM (SELECT DISTINCT source, target FROM units) u"
                " JOIN texts a ON a.id = u.source JOIN texts b ON b.id = u.target"
                " JOIN directions d ON d.id = a.direction ORDER BY a.id, b.id"
            )

    def units_of(self, origin: str) -> list[tuple[str, str]]:
        """Lists the source and target of each pair that the origin holds."""
        with self._explained():
            return self._db.execute(
                "SELECT a.text, b.text FROM origins o JOIN units u ON u.origin = o.id"
                " JOIN texts a ON a.id = u.source JOIN texts b ON b.id = u.target WHERE o.name = ? ORDER BY a.id, b.id",
                (_name(origin),),
            ).fetchall()

    def _keep_only(self, origin: int, units: set[tuple[int, int]]) -> None:
        db = self._db
        old = set(db.execute("SELECT source, target FROM units WHERE origin = ?", (origin,)))
        db.executemany("INSERT INTO units VALUES (?, ?, ?)", ((origin, *unit) for unit in sorted(units - old)))
        gone = old - units
        db.executemany(
            "DELETE FROM units WHERE (origin, source, target) = (?, ?, ?)", ((origin, *unit) for unit in gone)
        )
        deleted = db.executemany(
            "DELETE FROM texts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM units WHERE source = ?1 OR target = ?1)",
            ((number,) for unit in gone for number in unit),
        ).rowcount
        deleted += self._one("SELECT deleted FROM progress")
        indexed = self._one("SELECT indexed FROM progress")
        # The index keeps the ids of deleted texts until they would crowd out the living.
        if deleted > _UNINDEXED and 4 * deleted > self._one("SELECT count(*) FROM texts"):
            db.execute("DELETE FROM postings")
            indexed = deleted = 0
        query = "SELECT id, direction, text FROM texts WHERE id > ? ORDER BY id LIMIT ?"
        while len(texts := db.execute(query, (indexed, _BATCH)).fetchall()) > _UNINDEXED:
            index.add(db, texts)
            indexed = texts[-1][0]
        db.execute("UPDATE progress SET indexed = ?, deleted = ?", (indexed, deleted))

    def _text(self, direction: int, text: str) -> int:
        digest = _digest(direction, text)
        if row := self._db.execute("SELECT id, text FROM texts WHERE digest = ?", (digest,)).fetchone():
            if row[1] != text:  # the latest quotation marks and spaces
                self._db.execute("UPDATE texts SET text = ? WHERE id = ?", (text, row[0]))
            return int(row[0])
        return self._db.execute("INSERT INTO texts VALUES (NULL, ?, ?, ?)", (digest, direction, text)).lastrowid or 0

    def _texts(self, ids: list[int]) -> list[tuple[int, str]]:
        query = "SELECT id, text FROM texts WHERE id IN (SELECT value FROM json_each(?))"
        return self._db.execute(query, (json.dumps(ids),)).fetchall()

    def _unindexed(self, direction: int) -> list[tuple[int, str]]:
        query = "SELECT id, text FROM texts WHERE id > (SELECT indexed FROM progress) AND direction = ?"
        return self._db.execute(query, (direction,)).fetchall()

    def _matches(self, number: int, source: str, score: int = 100) -> list[MemoryMatch]:
        origins: dict[str, list[str]] = {}
        for target, name in self._db.execute(
            "SELECT t.text, o.name FROM units u JOIN texts t ON t.id = iif(u.source = ?1, u.target, u.source)"
            " JOIN origins o ON o.id = u.origin WHERE u.source = ?1 OR u.target = ?1 ORDER BY t.id DESC, o.id",
            (number,),
        ):
            origins.setdefault(target, []).append(_named(name))
        matches = (MemoryMatch(source, target, tuple(names), score) for target, names in origins.items())
        return sorted(matches, key=lambda match: -len(match.origins))

    def _direction(self, direction: Direction) -> int:
        return self._one(
            "SELECT id FROM directions WHERE (source, target) = (?, ?)", direction.source, direction.target
        )

    def _one(self, query: str, *values: object) -> int:
        """0 where there is no row."""
        rows = self._db.execute(query, values).fetchall()
        return int(rows[0][0]) if rows else 0

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code, advice = getattr(error, "sqlite_errorcode", 0) & 0xFF, ""
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                advice = " Delete it and start cat-lsp again: it is then rebuilt, without its imports."
            elif code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
                advice = " Its disk may be full or read-only."
            raise MemoryUnusable(f"The memory {self.path} cannot be used: {error}.{advice}") from error


def _tidy(text: str) -> str:
    """As a segment reads: unwrapped, and with no half of a surrogate pair."""
    text = text.strip() if text.isprintable() and "  " not in text else value_block(text, "").text
    return text if text.isascii() else text.encode(errors="replace").decode()


def _digest(direction: int, text: str) -> int:
    return int.from_bytes(
        hashlib.blake2b(f"{direction} {canonical(text)}".encode(), digest_size=8).digest(), signed=True
    )


def _name(origin: str) -> bytes:
    return origin.encode(errors="surrogatepass")


def _named(name: bytes) -> str:
    return name.decode(errors="surrogatepass")

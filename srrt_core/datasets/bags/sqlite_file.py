"""Reads a rosbag2 SQLite file, as far as it is whole."""

from __future__ import annotations

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from srrt_core.datasets.bags.record import DamageError, Place, Record, Topic


@dataclass(frozen=True)
class SqliteFile:
    database: sqlite3.Connection
    file: Path

    def records(self, wanted: Callable[[Topic], bool], file_number: int) -> Iterator[Record]:
        topics = _topics(self.database)
        keys = [key for key, topic in topics.items() if wanted(topic)]
        [page_size] = self.database.execute("PRAGMA page_size").fetchone()
        records = (
            Record(topics[key], received, data, Place(file_number, row))
            for row, key, received, data in _rows(self.database, keys)
        )
        if _is_cut_short(self.file, page_size):
            yield from _before_last_page(records, page_size)
            raise DamageError("it is cut short")
        yield from records

    def data_at(self, place: Place) -> bytes:
        query = "SELECT data FROM messages WHERE rowid = ?"
        if row := self.database.execute(query, [place.offset]).fetchone():
            return bytes(row[0])
        raise DamageError("a row is missing")


def _is_cut_short(file: Path, page_size: int) -> bool:
    """One page of zeros may be the black end of an image, but two were never written."""
    size, tail = file.stat().st_size, 2 * page_size
    with file.open("rb") as stream:
        stream.seek(max(size - tail, 0))
        return bool(size % page_size) or stream.read(tail) == bytes(tail)


def _before_last_page(records: Iterator[Record], page_size: int) -> Iterator[Record]:
    """SQLite reads what was never written as zeros, without an error.

    So a row is known to be whole only once a page of written bytes has followed it.
    """
    waiting: deque[tuple[Record, int]] = deque()
    written = 0
    for record in records:
        written += len(record.data.rstrip(b"\0"))
        waiting.append((record, written))
        while written - waiting[0][1] >= page_size:
            yield waiting.popleft()[0]


@contextmanager
def connected(file: Path) -> Iterator[SqliteFile]:
    # After a power loss the newest messages are in the write-ahead log, which `immutable` ignores.
    log = file.with_name(f"{file.name}-wal")
    access = "mode=ro" if log.is_file() and log.stat().st_size else "immutable=1"
    address = f"{file.absolute().as_uri()}?{access}"
    try:
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            # Without this, SQLite refuses a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            yield SqliteFile(database, file)
    except sqlite3.DatabaseError as error:
        raise DamageError(f"it is cut short or damaged: {error}") from None


def _rows(database: sqlite3.Connection, keys: list[int]) -> Iterator[tuple[int, int, int, bytes]]:
    # Rows are in order of arrival. Sorting by time would need an index that may be lost.
    query = (
        "SELECT rowid, topic_id, timestamp, data FROM messages NOT INDEXED "
        f"WHERE rowid > ? AND topic_id IN ({', '.join('?' * len(keys))}) "
        "AND typeof(data) = 'blob' LIMIT 1"  # A torn row may have lost its type.
    )
    # One row a query, because Python's cursor loses the row before a damaged one.
    row: Any = (-1,)
    while row := database.execute(query, [row[0], *keys]).fetchone():
        yield row


def _topics(database: sqlite3.Connection) -> dict[int, Topic]:
    definitions = {}
    # Humble writes no such table.
    if database.execute("PRAGMA table_info(message_definitions)").fetchall():
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(database.execute(f"{query} WHERE encoding = 'ros2msg'"))
    rows = database.execute("SELECT id, name, type FROM topics WHERE serialization_format = 'cdr'")
    return {key: Topic(name, kind, definitions.get(kind, "")) for key, name, kind in rows}

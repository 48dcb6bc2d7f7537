"""Reads a rosbag2 SQLite file, as far as it is whole."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from srrt_core.datasets.bags.record import DamageError, Record, Topic


def read_sqlite(file: Path, wanted: Callable[[Topic], bool]) -> Iterator[Record]:
    # After a power loss the newest messages are in the write-ahead log, which `immutable` ignores.
    log = file.with_name(f"{file.name}-wal")
    access = "mode=ro" if log.is_file() and log.stat().st_size else "immutable=1"
    address = f"{file.absolute().as_uri()}?{access}"
    try:
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            # Without this, SQLite refuses a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            topics = {key: topic for key, topic in _topics(database).items() if wanted(topic)}
            # Rows are in order of arrival. Sorting by time would need an index that may be lost.
            rows = database.execute(
                "SELECT topic_id, timestamp, data FROM messages NOT INDEXED "
                f"WHERE topic_id IN ({', '.join('?' * len(topics))})",
                list(topics),
            )
            for key, received, data in rows:
                yield Record(topics[key], received, data)
    except sqlite3.DatabaseError as error:
        raise DamageError(f"it is cut short or damaged: {error}") from None


def _topics(database: sqlite3.Connection) -> dict[int, Topic]:
    definitions = {}
    # Humble writes no such table.
    if database.execute("PRAGMA table_info(message_definitions)").fetchall():
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(database.execute(f"{query} WHERE encoding = 'ros2msg'"))
    rows = database.execute("SELECT id, name, type FROM topics WHERE serialization_format = 'cdr'")
    return {key: Topic(name, kind, definitions.get(kind, "")) for key, name, kind in rows}

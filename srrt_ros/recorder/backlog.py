"""Carries records from the node's thread to the one that writes them."""

from __future__ import annotations

import threading
from collections import Counter, deque

from srrt_core.datasets.bags.record import Record

# Raising it rides out longer stalls of the disk, and takes that much more memory during them.
CAPACITY_BYTES = 256 * 2**20
# Messages from this size up, such as images, may fill only part of the capacity. So a slow disk
# costs images long before it costs a track or an event.
_LARGE_BYTES = 16 * 2**10
_LARGE_SHARE = 0.9


class Backlog:
    def __init__(self, capacity: int = CAPACITY_BYTES) -> None:
        self.dropped = Counter[str]()
        """The records that did not fit, by topic name."""
        self._capacity, self._bytes, self._closed = capacity, 0, False
        self._records: deque[Record] = deque()
        self._changed = threading.Condition()

    @property
    def finished(self) -> bool:
        return self._closed and not self._records

    def add(self, record: Record) -> bool:
        """False if there is no room for it."""
        size = len(record.data)
        with self._changed:
            if self._bytes + size > self._capacity * (_LARGE_SHARE if size >= _LARGE_BYTES else 1):
                self.dropped[record.topic.name] += 1
                return False
            self._records.append(record)
            self._bytes += size
            self._changed.notify()
        return True

    def take(self, timeout: float) -> Record | None:
        """The oldest record, or None if none came in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._records or self._closed, timeout)
            if not self._records:
                return None
            self._bytes -= len(self._records[0].data)
            return self._records.popleft()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

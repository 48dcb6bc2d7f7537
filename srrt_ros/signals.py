"""The signals that ask a node to end."""

from __future__ import annotations

import signal
from collections.abc import Callable


def on_signals(handle: Callable[..., object] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)

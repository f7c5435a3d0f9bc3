"""SIGTERM and Ctrl-C as a request to save and stop."""

import signal
import threading
from types import FrameType
from typing import Any, Self


class Stopped(Exception):
    """The run saved a checkpoint and can be resumed."""


class StopRequest:
    """Notes the signal. A second Ctrl-C stops at once; schedulers may repeat SIGTERM."""

    def __init__(self) -> None:
        self.signal = 0
        self._earlier: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self._earlier[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.signal = number
        if number == signal.SIGINT:
            signal.signal(number, signal.default_int_handler)

"""`Turns`: one thread at a time in the library, as HDF5, Matplotlib and the lazy caches are not thread-safe."""

import threading
import time
from collections import deque

_LONGEST = 0.25  # seconds


class Turns:
    """A lock that is handed on in order. Long work offers it to the others whenever it reports progress."""

    def __init__(self) -> None:
        self._line: deque[object] = deque()
        self._moved = threading.Condition()
        self._began = 0.0

    def __enter__(self) -> None:
        with self._moved:
            self._line.append(ticket := object())
            self._moved.wait_for(lambda: self._line[0] is ticket)
        self._began = time.monotonic()

    def __exit__(self, *_: object) -> None:
        with self._moved:
            self._line.popleft()
            self._moved.notify_all()

    def offer(self) -> None:
        """By the holder, at a point where nothing is half read or half drawn."""
        if len(self._line) > 1 and time.monotonic() - self._began > _LONGEST:
            self.__exit__()
            self.__enter__()

"""`Turns`: one thread at a time in the library, as HDF5, Matplotlib and the lazy caches are not thread-safe."""

import threading
import time
from collections import deque

from seadrift.io.cf import close_files

_LONGEST = 0.25  # seconds


class Turns:
    """A lock that is handed on in order. Long work offers it to the others whenever it reports progress.

    The last in line closes the files, so that an idle server keeps nobody from rewriting one.
    """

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
        try:
            if len(self._line) == 1:
                close_files()
        finally:
            with self._moved:
                self._line.popleft()
                self._moved.notify_all()

    def offer(self) -> None:
        """By the holder, at a point where nothing is half read or half drawn."""
        if len(self._line) > 1 and time.monotonic() - self._began > _LONGEST:
            self.__exit__()
            self.__enter__()

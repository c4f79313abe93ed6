"""What a client is told: the usual sentences, without the server's folders."""

import logging
import os
import re
import tempfile
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path

from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike

_log = logging.getLogger("seadrift.web")
_SEPARATOR = re.escape(os.sep)
_FOLDERS = re.compile(rf"(?:^|(?<=[\s'\"(]))(?:[A-Za-z]:)?{_SEPARATOR}(?:[^\s{_SEPARATOR}]+{_SEPARATOR})+")


class Wording:
    def __init__(self) -> None:
        self._folders: frozenset[str] = frozenset()
        self.hide([Path(tempfile.gettempdir(), "any"), Path.home() / "any"])

    def hide(self, paths: Iterable[PathLike]) -> None:
        """Make their folders known. An unknown one is recognised only if it is absolute and has no space."""
        self._folders |= {str(path.parent) for path in map(Path, paths) if path.parent.name}

    def plain(self, text: str) -> str:
        """With each file by its name alone."""
        for folder in sorted(self._folders, key=len, reverse=True):
            text = re.sub(rf"(?:^|(?<=[\s'\"(])){re.escape(folder + os.sep)}", lambda _: f"{os.sep}x{os.sep}", text)
        return _FOLDERS.sub("", text)

    def failure(self, error: Exception) -> tuple[HTTPStatus, str]:
        if isinstance(error, SeadriftError):
            return getattr(error, "status", HTTPStatus.UNPROCESSABLE_ENTITY), self.plain(str(error))
        _log.error("Error: %s: %s", type(error).__name__, error)
        cause = (error.strerror if isinstance(error, OSError) else None) or type(error).__name__
        return HTTPStatus.INTERNAL_SERVER_ERROR, f"The server failed ({cause}); its terminal says more."

"""The files and sheets behind a name: a folder's, a pattern's, an archive's or a workbook's."""

import bz2
import errno
import gzip
import lzma
import os
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from seadrift.errors import SeadriftError
from seadrift.io import files
from seadrift.io.formats.workbooks import Sheet, is_workbook, sheets_of
from seadrift.io.storage.finding import MAX_FILES, expanded

_DEEPEST = 3
_BYTES_AT_ONCE = 1 << 22
_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "zstd": partial(pa.input_stream, compression="zstd"),
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, pa.ArrowException)


@dataclass(frozen=True)
class Input:
    path: Path
    """Where its bytes are, until the next input is asked for."""
    name: str
    """For messages."""
    origin: Path
    """The user's own file, which it is or is in."""
    stem: str
    folder: Path
    """Where any file that goes with it lies."""
    named: bool
    """Whether the user asked for it, and not for all of a folder, an archive or a workbook."""
    sheet: Sheet | None = None


def each_input(sources: Iterable[Path]) -> Iterator[Input]:
    """Each once, in order. Only one archive is unpacked at a time."""
    for path, named in each_file(sources):
        yield from inputs_in(path, str(path), named)


def each_file(sources: Iterable[Path]) -> Iterator[tuple[Path, bool]]:
    """Each once, in order, and whether it was asked for by name."""
    seen = set()
    for source in sources:
        for path in expanded(source):
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                yield path, path == source


def inputs_in(path: Path, name: str, named: bool) -> Iterator[Input]:
    return _Unpacker(path).within(Input(path, name, path, path.stem, path.parent, named))


@dataclass
class _Unpacker:
    """Keeps count of what one file has unpacked to, at every depth."""

    origin: Path
    size: int = 0
    members: int = 0

    def within(self, file: Input, depth: int = 0) -> Iterator[Input]:
        kind = files.sniff(file.path)
        if kind in ("zip", "xls") and is_workbook(file.path, file.name):
            sheets = sheets_of(file.path, file.name)
            for sheet in sheets:
                among = replace(file, name=f"{file.name} (sheet {sheet.name!r})", named=False)
                yield replace(among if len(sheets) > 1 else file, sheet=sheet)
        elif kind not in (*_DECOMPRESSORS, "zip", "tar"):
            yield file
        elif depth == _DEEPEST:
            raise SeadriftError(f"{file.name} is packed more than {_DEEPEST} deep; unpack it first.")
        else:
            with tempfile.TemporaryDirectory(prefix="seadrift-") as folder:
                for inner in self._unpacked(file, kind, Path(folder)):
                    yield from self.within(inner, depth + 1)

    def _unpacked(self, file: Input, kind: str, folder: Path) -> list[Input]:
        try:
            if kind not in _DECOMPRESSORS:
                return self._extracted(file, _zipped(file) if kind == "zip" else _tarred(file.path), folder)
            path = self._saved(_DECOMPRESSORS[kind](file.path), folder / file.path.stem)
            return [replace(file, path=path, stem=path.stem)]
        except _DAMAGE as error:
            if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
                raise
            raise files.damaged(file.name) from None

    def _extracted(self, file: Input, members: Iterable[tuple[str, IO[bytes]]], folder: Path) -> list[Input]:
        """A member's own path is never followed: its folder gets a number, and so does a name that recurs."""
        found, numbers = [], dict[Any, int]()
        for name, stream in members:
            self.members += 1
            if self.members > MAX_FILES:
                raise SeadriftError(f"{self.origin} holds over {MAX_FILES:,} files; unpack it, and give fewer.")
            member = PurePosixPath(name.replace("\\", "/"))
            if member.name[:1] in ("", ".") or "__MACOSX" in member.parts:
                continue
            path = folder / str(numbers.setdefault(member.parent, len(numbers))) / member.name
            path = self._saved(stream, folder / f"again-{self.members}" / member.name if path.exists() else path)
            found.append(Input(path, f"{file.name}/{member}", file.origin, member.stem, path.parent, False))
        if not found:
            raise files.EmptyInput(f"{file.name} holds no files; export or download it again.")
        # Every KMZ calls its one document the same.
        return [replace(each, stem=file.stem) if each.path.name == "doc.kml" else each for each in found]

    def _saved(self, stream: IO[bytes], path: Path) -> Path:
        path.parent.mkdir(exist_ok=True)
        with stream, path.open("wb") as copy:
            while piece := stream.read(_BYTES_AT_ONCE):
                self.size += copy.write(piece)
                if self.size > files.MAX_UNPACKED_BYTES:
                    raise files.too_big_unpacked(self.origin)
        return path


def _zipped(file: Input) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(file.path) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                try:
                    stream = archive.open(member)
                except RuntimeError:
                    raise SeadriftError(
                        f"{file.name} has a password, or an unusual kind of compression; unpack it first."
                    ) from None
                yield member.filename, stream


def _tarred(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(path, "r:") as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member.name, stream

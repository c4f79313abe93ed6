"""What every writer shares: outputs are whole or absent, never replace an input, and say how they were made."""

import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from seadrift._version import __version__
from seadrift.errors import SeadriftError

PathLike = str | os.PathLike[str]

_MOST_NAMED = 50
_CONTENTS = ".seadrift"  # marks an output that is a folder, and lists what was written in it
_DRAFT = ".seadrift-"
_LITTER = re.compile(r"(^|/)(\.seadrift|\.DS_Store|\._[^/]*|Thumbs\.db|desktop\.ini)$")  # ours, and file browsers'


def provenance(inputs: Iterable[str], **settings: Any) -> dict[str, Any]:
    """The record that outputs carry. `settings` must be fit for JSON. Inputs go by name, without their folders."""
    return {"seadrift": __version__, "inputs": _abridged(inputs), "settings": settings}


def _abridged(inputs: Iterable[str]) -> list[str]:
    """Many files in a row from one folder go by the first and the last."""
    names = []
    for _, alike in groupby(map(Path, inputs), lambda path: re.sub(r"\d+", "", str(path.parent))):
        run = [path.name for path in alike]
        names += run if len(run) <= _MOST_NAMED else [f"{run[0]} to {run[-1]} ({len(run):,} files)"]
    return names


def check_outputs(paths: Iterable[PathLike], formats: Collection[str], inputs: Iterable[PathLike] = ()) -> list[Path]:
    """Refuse, before any work is done, a path that cannot or must not be written. `formats` are like `.csv`."""
    sources = [source for source in map(Path, inputs) if source.exists()]
    outputs = list(dict.fromkeys(map(Path, paths)))
    for path in outputs:
        if path.suffix.lower() not in formats:
            raise SeadriftError(f"Cannot write {path}; end its name with one of {' '.join(formats)}.")
        if path.is_dir() and not _is_folder_output(path):
            added = " with files added since it was written" * (path / _CONTENTS).exists()
            raise SeadriftError(f"Cannot write {path}, which is a folder{added}; choose another name.")
        if not path.parent.is_dir():
            raise SeadriftError(f"Cannot write {path}, as there is no folder {path.parent}; create it first.")
        if path.exists() and any(_is_or_holds(path, source) for source in sources):
            raise SeadriftError(f"The output {path} is also an input; choose another name.")
    return outputs


def _is_folder_output(folder: Path) -> bool:
    """Whether seadrift wrote it, and nothing has been put in it since."""
    if not (contents := folder / _CONTENTS).is_file():
        return False
    written = set(contents.read_text("utf-8", "replace").splitlines())
    return all(name in written or _LITTER.search(name) for name in _everything_in(folder))


def _everything_in(folder: Path) -> Iterator[str]:
    return (path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def _is_or_holds(path: Path, source: Path) -> bool:
    return path.samefile(source) or (path.is_dir() and source.resolve().is_relative_to(path.resolve()))


@contextmanager
def staged(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield a draft path for each output. The drafts take their places only if the whole block succeeds.

    A draft may be made a folder, for other processes to fill through `staged_part`.
    """
    with ExitStack() as stack:
        drafts = [Path(stack.enter_context(_draft_folder(path)), path.name) for path in paths]
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            if draft.is_dir():
                _seal(draft)
            if _is_folder_output(path) or (draft.is_dir() and path.is_file()):
                path.rename(draft.with_name(f"{_DRAFT}replaced"))
            draft.replace(path)


@contextmanager
def staged_part(folder: Path, number: int, suffix: str) -> Iterator[Path]:
    """Yield the draft of one file in a folder of parts. To write it twice, or to be killed at it, does no harm."""
    with staged([folder / f"part-{number:06}{suffix}"]) as (draft,):
        yield draft


def _seal(folder: Path) -> None:
    """Clear away what killed writers left, and list the rest."""
    for left in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(left)
    (folder / _CONTENTS).write_text("".join(f"{name}\n" for name in sorted(_everything_in(folder))), "utf-8")


def sweep_drafts(paths: Iterable[Path], since: float) -> None:
    """Remove the drafts of these outputs that a killed process left: those not written to `since` a Unix time."""
    for path in paths:
        for folder in path.parent.glob(f"{_draft_prefix(path)}*"):
            with suppress(OSError):  # it is another user's, or has just gone
                if all(each.stat().st_mtime < since for each in (folder, *folder.iterdir())):
                    shutil.rmtree(folder)


def _draft_folder(path: Path) -> tempfile.TemporaryDirectory[str]:
    """Its name is absolute, so that it holds for a worker too. One may still be writing there after a failure."""
    return tempfile.TemporaryDirectory("", _draft_prefix(path), path.parent.absolute(), ignore_cleanup_errors=True)


def _draft_prefix(path: Path) -> str:
    return f"{_DRAFT}{zlib.crc32(os.fsencode(path.name)):08x}-"

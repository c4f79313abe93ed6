"""Reading all that a user's names stand for, and passing over what else lies among it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from seadrift.errors import SeadriftError
from seadrift.io.files import EmptyInput, NotTracks
from seadrift.io.formats.gdp import Directory
from seadrift.io.formats.inputs import Input, each_input
from seadrift.io.formats.workbooks import NotChosen
from seadrift.io.tabular.table import MissingColumn

T = TypeVar("T")

_MOST_NOTED = 5


@dataclass(frozen=True)
class Survey(Generic[T]):
    found: list[tuple[Input, T]]
    sources: list[str]
    """The user's files that were read or named."""
    notes: list[str]


def survey(sources: Iterable[Path], read: Callable[[Input], T]) -> Survey[T]:
    return survey_of(each_input(sources), read)


def survey_of(inputs: Iterable[Input], read: Callable[[Input], T]) -> Survey[T]:
    """What the user named must be readable or empty. A folder, an archive or a workbook may hold other things too."""
    found, used, passed = [], [], list[SeadriftError]()
    notes = []
    for file in inputs:
        try:
            found.append((file, read(file)))
            used.append(file.origin)
        except NotChosen:
            continue
        except (EmptyInput, NotTracks) as error:
            if file.named and not isinstance(error, EmptyInput | Directory):
                raise
            passed.append(error)
            used += [file.origin] * file.named
            if isinstance(error, EmptyInput):
                notes += [] if file.sheet else [str(error)]
            elif not isinstance(error, Directory):
                notes.append(f"Passed over: {error}")
    if not found:
        if not passed:
            raise SeadriftError("No track files were given; name at least one.")
        raise max(passed, key=lambda error: (isinstance(error, MissingColumn), isinstance(error, NotTracks)))
    if len(notes) > _MOST_NOTED + 1:
        notes[_MOST_NOTED:] = [f"Passed over {len(notes) - _MOST_NOTED:,} more files or sheets with no fixes."]
    return Survey(found, [str(path) for path in dict.fromkeys(used)], notes)

"""`Given`: a dataset in the user's own files, which their scripts may rewrite at any time."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.cf import close_files
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.times import moment
from seadrift.web.dataset import Dataset, of_forcing, of_tracks
from seadrift.web.limits import Refusal
from seadrift.web.wording import Wording

ForcingSource = Forcing | Callable[[], Forcing] | None
States = Mapping[Path, tuple[int, int, int] | None]
"""Of each file: when it changed in nanoseconds, its size and its inode, or None if it has gone."""


class Given:
    """`read` is called again when the files change, or the `listing`: by default, that of their folders."""

    def __init__(
        self, first: Dataset, read: Callable[[], Dataset], wording: Wording, listing: Callable[[], object] | None = None
    ) -> None:
        self._read, self._wording, self._listing = read, wording, listing or self._folders
        self.dataset = first
        self._take(first, {})
        self._listed = self._listing()

    def latest(self) -> Dataset:
        """One that cannot be read has an `error`, and is tried again the next time."""
        states, listed = _states(self.states), self._listing()
        if self.dataset.error or (states, listed) != (self.states, self._listed):
            close_files()  # or HDF5 would answer from what it remembers of the file
            try:
                self._take(self._read(), states)
                self._listed = listed
            except SeadriftError as error:
                self.dataset = replace(self.dataset, error=self._wording.plain(str(error)))
        return self.dataset

    def _take(self, dataset: Dataset, before: States) -> None:
        """With the states from before it was read, so that a change meanwhile is noticed."""
        self.states: States = {path: before.get(path) or state for path, state in _states(dataset.files).items()}
        if times := [state[0] for state in self.states.values() if state]:
            dataset = replace(dataset, facts={**dataset.facts, "last changed": moment(max(times) // 10**9)})
        self.dataset = dataset

    def _folders(self) -> object:
        return {folder: _state(folder) for folder in {path.parent for path in self.states}}


def given_tracks(source: "TrackSource", options: TableOptions, wording: Wording) -> Given:
    def read() -> Dataset:
        tracks = read_tracks(source, **options)
        return of_tracks("tracks", _name(tracks.sources, "Tracks"), "given", tracks, wording, (source, options))

    return Given(read(), read, wording)


def given_forcing(source: ForcingSource, wording: Wording) -> Given | None:
    def described(forcing: Forcing) -> Dataset:
        return of_forcing("forcing", _name(forcing.sources, "Forcing"), "given", forcing, wording)

    if not (forcing := source() if callable(source) else source) or not forcing.fields:
        return None
    if callable(source):
        return Given(described(forcing), lambda: described(source()), wording)
    states = _states((first := described(forcing)).files)

    def as_it_was() -> Dataset:
        with unchanged(states, "start the server again, or give `serve` a function that reads the forcing"):
            return first

    return Given(first, as_it_was, wording)


@contextmanager
def unchanged(states: States, remedy: str) -> Iterator[None]:
    """Forcing is read as it is needed, so work that spans a change would be partly old and partly new."""

    def check() -> None:
        for path, state in _states(states).items():
            if state != states[path]:
                raise Refusal(HTTPStatus.CONFLICT, f"{path.name} has changed since it was read; {remedy}.")

    check()
    try:
        yield
    finally:
        check()


def _name(files: Sequence[str], otherwise: str) -> str:
    return (Path(files[0]).name + f" and {len(files) - 1:,} more" * (len(files) > 1)) if files else otherwise


def _states(paths: Iterable[Path]) -> States:
    """A Zarr store is as its latest part."""
    return {
        path: max(filter(None, map(_state, [path, *path.rglob("*")])), default=None) if path.is_dir() else _state(path)
        for path in paths
    }


def _state(path: Path) -> tuple[int, int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    # A copy may keep the time of modification, but cannot set the time of change.
    return max(facts.st_mtime_ns, facts.st_ctime_ns), facts.st_size, facts.st_ino

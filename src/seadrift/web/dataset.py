"""`Dataset`: some tracks or some forcing that jobs may name, and how it was understood."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from seadrift.api.info import info
from seadrift.api.screen import screen
from seadrift.errors import SeadriftError
from seadrift.fields import Field, Forcing
from seadrift.geo import Box
from seadrift.io.forcing import read_forcing
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.io.storage.finding import is_forcing
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.screening.flags import NOT_ON_TRACK
from seadrift.times import iso
from seadrift.tracks import Tracks
from seadrift.web.forms import Form, Word
from seadrift.web.vetting import vet_projection
from seadrift.web.wording import Wording
from seadrift.wording import counted

Role = Literal["currents", "wind", "waves"]
Origin = Literal["demo", "given", "watch", "upload"]
Rows: TypeAlias = "tuple[TrackSource, TableOptions] | None"


class Reading(Form):
    """What settles an ambiguous upload."""

    columns: dict[Literal["id", "time", "lon", "lat"], Word] = {}  # noqa: RUF012
    day_first: bool | None = None
    time_zone: Word | None = None
    sheet: Word | None = None
    roles: list[Role] = []  # noqa: RUF012
    variables: dict[Role, list[Word]] = {}  # noqa: RUF012

    @property
    def table(self) -> TableOptions:
        return cast(TableOptions, self.model_dump(include={"day_first", "time_zone", "sheet"}) | self.columns)


@dataclass(frozen=True, eq=False)
class Dataset:
    id: str
    name: str
    origin: Origin
    kind: Literal["tracks", "forcing"]
    tracks: Tracks | None = None
    rows: Rows = None
    """The files behind the tracks, as screening wants the rows that reading leaves out."""
    forcing: Forcing | None = None
    roles: tuple[str, ...] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    error: str | None = None
    """Why it cannot be read as it stands."""
    path: Path | None = None
    reading: Reading = field(default_factory=Reading)

    def to_dict(self) -> dict[str, Any]:
        plain = ("id", "name", "origin", "kind", "roles", "facts", "notes", "error")
        return {name: getattr(self, name) for name in plain} | {
            "synthetic": self.origin == "demo",
            "reading": self.reading.model_dump(),
            **self._extent,
            "spans": {
                OPTION_OF_ROLE[role]: [str(iso(each.time[k])) for k in (0, -1)]
                for role, each in (self.forcing.fields if self.forcing else {}).items()
                if each.time is not None
            },
        }

    @property
    def files(self) -> list[Path]:
        return [Path(name).absolute() for each in (self.tracks, self.forcing) if each for name in each.sources]

    @cached_property
    def believable(self) -> Tracks:
        """The fixes that the fleet view draws its tracks through."""
        tracks = cast(Tracks, self.tracks)
        if not tracks.located.any():
            return tracks.where(tracks.located)
        screened = screen(tracks)
        return screened.tracks.where(~np.isin(screened.verdicts.flag, NOT_ON_TRACK))

    @cached_property
    def _extent(self) -> dict[str, Any]:
        """Of forcing, the first field's box and the times that all have."""
        box, spans = None, []
        if self.forcing and (fields := list(self.forcing.fields.values())):
            box, spans = fields[0].box, [each.time[[0, -1]] for each in fields if each.time is not None]
        elif self.tracks and (located := self.tracks.located).any():
            times = self.tracks.time[located]
            box, spans = (
                Box.around(self.tracks.lon[located], self.tracks.lat[located]),
                [np.array([times.min(), times.max()])],
            )
        return {
            "box": box and [float(each) for each in (box.west, box.south, box.east, box.north)],
            "start": str(iso(np.max(spans, axis=0)[0])) if spans else None,
            "end": str(iso(np.min(spans, axis=0)[1])) if spans else None,
        }


def of_tracks(id: str, name: str, origin: Origin, tracks: Tracks, wording: Wording, rows: Rows = None) -> Dataset:
    wording.hide(tracks.sources)
    tracks = replace(tracks, notes=tuple(map(wording.plain, tracks.notes)))
    if tracks.sources and any(each.startswith(tracks.sources) for each in tracks.ids):
        # Files with no ids and the same name give their paths to their tracks.
        folder = os.path.commonpath([Path(source).parent for source in tracks.sources]) + os.sep
        tracks, rows = replace(tracks, ids=np.array([each.removeprefix(folder) for each in tracks.ids], object)), None
    facts = {"holds": f"{counted(len(tracks), 'track')}, {counted(len(tracks.time), 'row')}"}
    return Dataset(id, name, origin, "tracks", tracks, rows, facts=facts, notes=tracks.notes)


def of_forcing(id: str, name: str, origin: Origin, forcing: Forcing, wording: Wording) -> Dataset:
    forcing = without_folders(forcing, wording)
    facts = {OPTION_OF_ROLE[role]: each.coverage for role, each in forcing.fields.items()}
    return Dataset(id, name, origin, "forcing", forcing=forcing, roles=tuple(facts), facts=facts, notes=forcing.notes)


def of_upload(id: str, path: Path, reading: Reading, wording: Wording) -> Dataset:
    """One that cannot be read has an `error`, which another `reading` may cure."""
    vet_projection(" ".join(word for words in reading.variables.values() for word in words), "The request")
    found = Dataset(id, path.name, "upload", "forcing" if is_forcing(path) else "tracks", path=path, reading=reading)
    try:
        described = info(path, variables=cast(Any, reading.variables), **reading.table)
        facts = {label: wording.plain(text) for label, text in described.facts.items()}
        found = replace(found, facts=facts, notes=tuple(map(wording.plain, described.notes)))
        if found.kind == "tracks":
            read = of_tracks(
                id, path.name, "upload", read_tracks(path, **reading.table), wording, (path, reading.table)
            )
            return replace(found, tracks=read.tracks, rows=read.rows)
        found = replace(found, roles=tuple(dict.fromkeys(reading.roles)) or _roles_in(facts["holds"]))
        return replace(found, forcing=read_uploads([found], wording))
    except SeadriftError as error:
        return replace(found, error=wording.plain(str(error)))


def read_uploads(uploads: list[Dataset], wording: Wording) -> Forcing:
    """Several in one role are merged, as when an option is repeated."""
    paths = (
        [cast(Path, each.path) for each in uploads if role in each.roles] or None for role in OPTION_OF_ROLE.values()
    )
    variables: dict[str, list[str]] = {
        role: names for each in uploads for role, names in each.reading.variables.items()
    }
    return without_folders(read_forcing(*paths, variables=variables), wording)


def without_folders(forcing: Forcing, wording: Wording) -> Forcing:
    """Sources reach notes, and notes reach maps. The quotes keep a bare name from being looked up as a file."""

    def renamed(each: Field) -> Field:
        source = each.source and f"'{Path(each.source).name}'"
        return replace(each, source=source, behind=each.behind and renamed(each.behind))

    wording.hide(files := forcing.sources)
    fields: dict[str, Any] = {role: renamed(each) for role, each in forcing.fields.items()}
    return replace(forcing, **fields, files=files, notes=tuple(map(wording.plain, forcing.notes)))


def _roles_in(holds: str) -> tuple[str, ...]:
    """A grid with no velocity has only what a model may learn from."""
    held = holds.removeprefix("a grid of ").split(", ")
    roles = tuple(role for role in OPTION_OF_ROLE.values() if role in held)
    return roles or ("waves" if "wave_height" in held else "currents",)

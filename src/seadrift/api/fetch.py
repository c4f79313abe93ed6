"""`fetch`: tracks and grids from the public services, by way of the cache."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seadrift.coast.areas import box_of
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.geo import Box, wrap_lon
from seadrift.io.output import PathLike, check_outputs, provenance, staged
from seadrift.io.shapes import ShapeSource, file_of, read_area
from seadrift.io.writers.tracks import TRACK_FORMATS, save_tracks
from seadrift.sources import cache
from seadrift.sources.catalogue import SOURCES, source_named
from seadrift.sources.connection import Connection
from seadrift.sources.fix_source import FixSource, TrackOrder
from seadrift.sources.forcing import as_forcing
from seadrift.sources.grid_file import write_grid
from seadrift.sources.grid_source import GridSource
from seadrift.sources.grids import GridOrder
from seadrift.times import TimeLike, moment, parse_time, to_seconds
from seadrift.tracks import Tracks
from seadrift.wording import counted

Names = str | int | Iterable[str | int]


def fetch(
    source: str,
    *outputs: PathLike,
    area: "ShapeSource | None" = None,
    since: TimeLike | None = None,
    until: TimeLike | None = None,
    ids: Names = (),
    wmo: Names = (),
    quantities: Names = (),
    depths: float | Sequence[float] = (),
    url: str | None = None,
    refresh: bool = False,
) -> Tracks | Forcing:
    """Download what the cache lacks, write any `outputs`, and return `Tracks` or a `Forcing`, with `notes`.

    `source` is a name from `list_sources()`. `area` is west, south, east and north, or the box round any polygon.
    `until` is now by default. Tracks are chosen by `area`, or by the source's own `ids` or `wmo` numbers, and are empty
    if nothing matches. A grid needs `area` and `since`; `quantities` and `depths`, in metres, choose among what it
    holds, and the `Forcing` has the current at the first depth. `url` overrides the address of the service, and
    `refresh` asks it again for what is already in the cache.
    """
    chosen, box = source_named(source), None if area is None else _box(area)
    ids, wmo, quantities, depths = _words(ids), _words(wmo), _words(quantities), np.ravel(depths).tolist()
    is_grid = isinstance(chosen, GridSource)
    inputs = [] if area is None or not file_of(area) else [file_of(area)]
    paths = check_outputs(outputs, (".nc",) if is_grid else TRACK_FORMATS, inputs)
    unsuited = {"--id": ids, "--wmo": wmo} if is_grid else {"--quantity": quantities, "--depth": depths}
    if option := next((option for option, given in unsuited.items() if given), None):
        raise SeadriftError(f"The source {chosen.name} gives {'grids' if is_grid else 'tracks'}; leave out {option}.")
    first, last = _period(chosen, since, until)
    asked: dict[str, Any] = {
        "source": chosen.name,
        "since": moment(first),
        "until": moment(last),
        "area": box and str(box),
    }
    asked |= {"ids": ids, "wmo": wmo, "quantities": quantities, "depths": depths}

    if isinstance(chosen, FixSource):
        connection = Connection(chosen, url)
        tracks = _tracks(chosen, connection, TrackOrder(first, last, box, ids, wmo, refresh))
        save_tracks(tracks, paths, _record(connection, asked))
        return tracks
    if box is None:
        raise SeadriftError(f"Say where to fetch {chosen.name}; give --area WEST,SOUTH,EAST,NORTH.")
    order = GridOrder(chosen, chosen.layers(quantities, depths), [box], [(first, last)], url)
    grid = order.fill(refresh)
    forcing = as_forcing([grid], depths[0] if depths and "currents" in order.quantities else None)
    with staged(paths) as drafts:
        for draft in drafts:
            write_grid(grid.dataset, draft, _record(order.connection, asked))
    return forcing


def list_sources() -> pd.DataFrame:
    """A row for each source: what it gives, and how much of it is in the cache."""
    rows = [
        (each.name, each.role if isinstance(each, GridSource) else "tracks", each.about, each.dates, *cache.usage(each))
        for each in SOURCES.values()
    ]
    return pd.DataFrame(rows, columns=["source", "gives", "about", "dates", "cached_files", "cached_bytes"])


def clear_cache(source: str | None = None) -> int:
    """Remove what was fetched from one source, or from all. Returns the bytes that this freed."""
    chosen = list(SOURCES.values()) if source is None else [source_named(source)]
    return sum(cache.clear(each) for each in chosen)


def _tracks(source: FixSource, connection: Connection, order: TrackOrder) -> Tracks:
    tracks = source.fetch(connection, order)
    notes = [
        f"Fetched {counted(len(tracks), 'track')} and {counted(len(tracks.time), 'row')} from {source.name}, "
        f"{moment(order.first)} to {moment(order.last)} ({connection.account})."
    ]
    if absent := sorted(set(order.ids) - set(tracks.ids)):
        notes.append(f"{source.name} has nothing then for {', '.join(absent[:10])}{', …' * (len(absent) > 10)}.")
    if not len(tracks):
        notes.append(f"{source.name} holds {source.about}: {source.dates}.")
    return replace(tracks, notes=(*notes, *tracks.notes), sources=(f"{source.name} (fetched {moment(cache.now())})",))


def _period(source: FixSource | GridSource, since: TimeLike | None, until: TimeLike | None) -> tuple[float, float]:
    last = cache.now() if until is None else float(to_seconds(parse_time(until)))
    if isinstance(source, GridSource):
        if since is None:
            raise SeadriftError(f"Say from when to fetch {source.name}; give --since, like 2024-03-01.")
        first = float(to_seconds(parse_time(since)))
    else:
        begins = float(to_seconds(parse_time(source.begins)))
        usual = last - source.usual_span if source.usual_span else begins
        first = max(usual if since is None else float(to_seconds(parse_time(since))), min(begins, last - 1))
    if not first < last:
        raise SeadriftError(f"--since {moment(first)} is not before --until {moment(last)}; swap or correct them.")
    return first, last


def _box(area: ShapeSource) -> Box:
    box = box_of(read_area(area))
    if box.east - box.west >= 360:
        return replace(box, west=-180.0, east=180.0)
    shift = float(wrap_lon(box.west)) - box.west
    return replace(box, west=round(box.west + shift, 9), east=round(box.east + shift, 9))


def _words(names: Names) -> list[str]:
    """Each may itself be a list with commas."""
    given = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return list(dict.fromkeys(word.strip() for each in given for word in str(each).split(",")))


def _record(connection: Connection, asked: dict[str, Any]) -> dict[str, Any]:
    settings = asked | {"address": connection.address.url, "fetched": moment(cache.now())}
    return provenance((), **{name: value for name, value in settings.items() if value})

"""Argo trajectories. The index says where each float's files are, where it has been, and when they last changed."""

import gzip
import io
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from seadrift.errors import SeadriftError
from seadrift.geo import wrap_lon
from seadrift.io.tracks import read_tracks
from seadrift.progress import progress
from seadrift.sources import cache
from seadrift.sources.connection import Connection
from seadrift.sources.fix_source import FixSource, TrackOrder, joined
from seadrift.sources.replies import opened
from seadrift.sources.source import BadReply, NotFound
from seadrift.times import moment
from seadrift.tracks import Tracks

MOST_FILES = 3000

_INDEX = "ar_index_global_traj.txt.gz"
_FILE = r"^[a-z]+/(\d+)/\d+_[DR]traj\.nc$"
_EXTREMES = ["longitude_min", "longitude_max", "latitude_min", "latitude_max"]
_NOT_SURFACE_DRIFT = "Argo floats move mostly at their parking depth, so their tracks are not surface drift."


@dataclass(frozen=True, kw_only=True)
class Argo(FixSource):
    def fetch(self, connection: Connection, order: TrackOrder) -> Tracks:
        parts, notes = [], [_NOT_SURFACE_DRIFT]
        with connection.turn():
            files = _chosen(self._index(connection, order.refresh), order)
            if len(files) > MOST_FILES:
                raise SeadriftError(
                    f"argo has {len(files):,} files that may pass through that area, over the limit of "
                    f"{MOST_FILES:,}; give a smaller --area, a later --since, or --id."
                )
            checked_until: dict[str, np.datetime64] = {}
            with progress("Fetching argo", len(files)) as advance:
                for file, wmo, updated in files.sort_values("file")[["file", "wmo", "date_update"]].to_numpy():
                    tracks = _read(connection, file, updated, order.refresh, notes)
                    if tracks is not None:
                        # The delayed-mode file comes first, and overrules the real-time one for as long as it runs.
                        new = tracks.time > checked_until[wmo] if wmo in checked_until else True
                        checked_until[wmo] = tracks.time.max()
                        parts.append(tracks.where(order.includes(tracks) & new))
                    advance(1)
        return joined(parts, notes)

    def _index(self, connection: Connection, refresh: bool) -> pd.DataFrame:
        now = int(cache.now())
        kept = max((int(path.stem) for path in (connection.folder / "index").glob("[0-9]*.gz")), default=0)
        version = now if refresh or now > kept + self.fresh_for else kept
        path = _cached(connection, _INDEX, connection.folder / "index" / f"{version}.gz", _parse_index, refresh)
        return _parse_index(path.read_bytes())


def _parse_index(body: bytes) -> pd.DataFrame:
    try:
        text = gzip.decompress(body)
        table = io.BytesIO(text[text.index(b"\nfile,") + 1 :])
        index = pd.read_csv(table, dtype=str, usecols=["file", "date_update", *_EXTREMES], encoding="latin-1")
    except (OSError, EOFError, ValueError, zlib.error):
        raise BadReply("an index that is damaged or cut short") from None
    index["wmo"] = index["file"].str.extract(_FILE, expand=False)  # a name of any other form never becomes a path
    index["date_update"] = index["date_update"].fillna("").str.replace(r"\D", "", regex=True)
    return index.dropna(subset="wmo")


def _chosen(index: pd.DataFrame, order: TrackOrder) -> pd.DataFrame:
    since = re.sub(r"\D", "", moment(order.first))
    index = index[(index["date_update"] >= since) | (index["date_update"] == "")]
    if order.names_buoys or not (box := order.box):
        return index[index["wmo"].isin([*order.ids, *order.wmo])]
    west, east, south, north = (pd.to_numeric(index[name], errors="coerce").to_numpy() for name in _EXTREMES)
    east = np.where(east < west, east + 360, east)
    meets = (wrap_lon(west, box.west + 180) <= box.east) | (wrap_lon(box.west, west + 180) <= east)
    return index[meets & (south <= box.north) & (north >= box.south)]


def _read(connection: Connection, file: str, updated: str, refresh: bool, notes: list[str]) -> Tracks | None:
    """One float's trouble is noted, and does not stop the rest."""
    name = Path(file)
    try:
        kept = connection.folder / name.stem / f"{updated or int(cache.now())}.nc"
        path = _cached(connection, f"dac/{file}", kept, _check_netcdf, refresh)
    except NotFound:
        notes.append(f"argo lists {name.name}, but does not have it.")
        return None
    try:
        return read_tracks(path)
    except SeadriftError as error:
        notes.append(f"Left out: {str(error).replace(str(path), name.name)}")
        return None


def _check_netcdf(body: bytes) -> None:
    with opened(body):
        pass


def _cached(connection: Connection, remote: str, path: Path, check: Callable[[bytes], object], refresh: bool) -> Path:
    """`path` names a version of the file, and replaces the others in its folder."""

    def checked(body: bytes) -> bytes:
        check(body)
        return body

    if refresh or not path.is_file():
        if (body := connection.get(remote, checked)) is None:
            raise NotFound(f"{connection} has no {remote}; check its address.")
        with cache.adding(path) as draft:
            draft.write_bytes(body)
        for older in set(path.parent.glob(f"*{path.suffix}")) - {path}:
            older.unlink()
    return path

"""Getting a grid: work out which tiles and days the cache lacks, and fetch only those."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from seadrift.errors import SeadriftError
from seadrift.geo import Box
from seadrift.progress import progress
from seadrift.sources import cache
from seadrift.sources.connection import Connection
from seadrift.sources.grid_source import Download, GridSource, Layer
from seadrift.sources.mosaic import mosaic
from seadrift.sources.pieces import Shelf
from seadrift.sources.region import Block, Region, blocks
from seadrift.sources.source import TooLarge
from seadrift.times import DAY, moment, to_seconds

MOST_BYTES = 10e9
MOST_DAYS = 3660
MOST_REQUEST_BYTES = 100e6


class NoData(SeadriftError):
    """The source has nothing for that place and time."""


@dataclass(frozen=True)
class Grid:
    role: str
    dataset: xr.Dataset
    region: Region
    notes: list[str]


class GridOrder:
    """Making one checks it, and asks the service nothing. `spans` are pairs of seconds since 1970."""

    def __init__(
        self,
        source: GridSource,
        layers: Sequence[Layer],
        boxes: Sequence[Box],
        spans: Sequence[tuple[float, float]],
        url: str | None = None,
    ) -> None:
        self.source, self.layers, self.connection = source, layers, Connection(source, url)
        self.region = Region.of(boxes, source.tile, 1.1 * max(source.spacing))
        self.first, self.last = min(first for first, _ in spans), max(last for _, last in spans)
        # A time between two of the source's needs both. A daily mean may be stamped at any hour of its day.
        before, after = (DAY, DAY) if source.step >= DAY else (0, source.step - 1)
        ends = {(int((first - before) // DAY), int((last + after) // DAY)) for first, last in spans}
        count = max(last - first + 1 for first, last in ends)
        self.days = sorted(
            {day for first, last in ends for day in range(first, last + 1)} if count <= MOST_DAYS else ()
        )
        count, area = max(count, len(self.days)), int(self.region.wanted.sum()) * source.tile**2
        size = count * sum(source.bytes_a_day(layer, area) for layer in layers)
        if size > MOST_BYTES or count > MOST_DAYS:
            raise SeadriftError(
                f"{source.name} for {self} is {count:,} days and about {size / 1e9:,.1f} GB, over the limit of "
                f"{MOST_DAYS:,} days and {MOST_BYTES / 1e9:g} GB; ask for less, or forecast fewer tracks from one --at."
            )

    @property
    def quantities(self) -> list[str]:
        return list(dict.fromkeys(layer.quantity for layer in self.layers))

    def __str__(self) -> str:
        return f"{self.region.box}, {moment(self.first)} to {moment(self.last)}"

    def fill(self, refresh: bool = False) -> Grid:
        """With `refresh`, nothing that is already in the cache is used."""
        since = math.floor(cache.now() * 1000) / 1000 if refresh else -math.inf
        shelves = [Shelf(self.source, self.connection.folder, layer, since) for layer in self.layers]
        if any(self._lacking(shelf) for shelf in shelves):
            with self.connection.turn():
                self._top_up(shelves)
        pieces = [[shelf.cover(day, self.region)[0] for day in self.days] for shelf in shelves]
        if (dataset := mosaic(self.source, pieces, self.region, self.first, self.last)) is None:
            raise NoData(
                f"{self.connection} has nothing for {self}; it holds {self.source.about}, {self.source.dates}, "
                "so change the place, the time or the source."
            )
        return Grid(self.source.role, dataset, self.region, self._notes(dataset))

    def _lacking(self, shelf: Shelf) -> list[tuple[Block, range]]:
        days: dict[Block, list[int]] = defaultdict(list)
        for day in self.days:
            for block in blocks(shelf.cover(day, self.region)[1], self.source.tile):
                days[block].append(day)
        return [(block, run) for block in days for run in _runs(days[block], self.source.days_at_once)]

    def _top_up(self, shelves: Sequence[Shelf]) -> None:
        for shelf in shelves:
            shelf.look()  # another process may have fetched some while this one waited its turn
            shelf.tidy()
        jobs = [(shelf, *job) for shelf in shelves for job in self._lacking(shelf)]
        download = self.source.downloader(self.connection)
        with progress(f"Fetching {self.source.name}", len(jobs)) as advance:
            for job in jobs:
                self._fetch(download, *job)
                advance(1)

    def _fetch(self, download: Download, shelf: Shelf, block: Block, days: range) -> None:
        middle = len(days) // 2
        by_time, by_space = [days[:middle], days[middle:]], block.halves(self.source.tile)
        halves = [(block, half) for half in by_time] if middle else [(half, days) for half in by_space]
        if not halves or len(days) * self.source.bytes_a_day(shelf.layer, block.area) <= MOST_REQUEST_BYTES:
            try:
                shelf.add(download(shelf.layer, block, days), block, days)
                return
            except TooLarge:
                if not halves:
                    raise
        for half in halves:
            self._fetch(download, shelf, *half)

    def _notes(self, dataset: xr.Dataset) -> list[str]:
        name, (first, last) = self.source.name, to_seconds(dataset["time"].values[[0, -1]])
        what = ", ".join(self.quantities)
        notes = [
            f"Fetched {what} from {name} for {self.region.box}, {moment(first)} to {moment(last)} "
            f"({self.connection.account})."
        ]
        if first > self.first + 1 or last < self.last - 1:
            notes.append(
                f"{name} has only part of the time that was asked for, {moment(self.first)} to {moment(self.last)}."
            )
        return notes + self.source.remarks(first, last)


def _runs(days: list[int], longest: int) -> Iterator[range]:
    for run in np.split(days, np.flatnonzero(np.diff(days) > 1) + 1):
        whole = range(run[0], run[-1] + 1)
        yield from (whole[start : start + longest] for start in range(0, len(whole), longest))

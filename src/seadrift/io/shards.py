"""`Shards`: a fleet held by a cluster's workers in runs of whole tracks, as `read_tracks` would have read it."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seadrift.arrays import Ints
from seadrift.cluster import Cluster, Later
from seadrift.io.formats.inputs import each_file
from seadrift.io.formats.survey import Survey, survey_of
from seadrift.io.shard_files import PLACE, Batch, Columns, Entry, File, is_nameless, read_batch, rows_between
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import Rows, TrackSource, gather, read_tracks, read_with_places, with_ids
from seadrift.tracks import Tracks

_MOST_ROWS = 2_000_000
_MOST_CELLS_SENT = 5_000_000
_BATCH_BYTES = 32_000_000
_SHARES_A_WORKER = 2


@dataclass(frozen=True)
class Shard:
    tracks: Tracks
    place: Ints
    """Of each row in the whole input, if every row was asked for."""


@dataclass(frozen=True)
class Shards:
    cluster: Cluster
    parts: list[Later[Shard]]
    """In the order of the tracks."""
    tracks: int
    rows: int
    sources: tuple[str, ...]
    notes: tuple[str, ...]

    def whole(self) -> Later[Shard]:
        """All on one worker."""
        return self.cluster.starter(partial(joined, self.sources, self.notes))(*self.parts)

    def fleet(self) -> Later[Tracks]:
        return self.cluster.starter(lambda shard: shard.tracks)(self.whole())


def joined(sources: tuple[str, ...], notes: tuple[str, ...], *shards: Shard) -> Shard:
    tracks = replace(Tracks.join([shard.tracks for shard in shards]), sources=sources, notes=notes)
    return Shard(tracks, np.concatenate([shard.place for shard in shards]))


def read_shards(cluster: Cluster, source: TrackSource, options: TableOptions, every_row: bool = False) -> Shards:
    """The workers read files themselves. What is already in memory is sent to them."""
    if cluster.remote and not isinstance(source, Tracks | pd.DataFrame) and not hasattr(source, "data_vars"):
        paths: Iterable[Any] = [source] if isinstance(source, str | os.PathLike) else source
        return _from_files(cluster, list(map(Path, paths)), options, every_row)
    tracks, place = read_with_places(source, **options) if every_row else (read_tracks(source, **options), np.arange(0))
    parts: list[Later[Shard]] = [Later(Shard(tracks, place))]
    if cluster.remote:
        send, most = cluster.starter(Shard), _MOST_CELLS_SENT // (4 + len(tracks.columns))
        parts = [
            send(tracks.take(np.arange(a, b)), place[tracks.offsets[a] : tracks.offsets[b]])
            for a, b in _shares(np.diff(tracks.offsets), most, cluster)
        ]
    return Shards(cluster, parts, len(tracks), len(tracks.time), tracks.sources, tracks.notes)


def _from_files(cluster: Cluster, paths: list[Path], options: TableOptions, every_row: bool) -> Shards:
    files = [File(path.absolute(), path, named) for path, named in each_file(paths)]
    cluster.check_sees(file.path for file in files)
    read, summarise = cluster.starter(partial(read_batch, options, every_row)), cluster.starter(Batch.summary)
    sizes = np.array([file.path.stat().st_size + 1 for file in files], int)
    batches = [read(files[a:b]) for a, b in _shares(sizes, _BATCH_BYTES, cluster)]
    summaries = cluster.collect([summarise(batch) for batch in batches], "Reading")
    survey = _surveyed([entry for summary in summaries for entry in summary.entries])

    names, counts = [_name(summary) for summary in summaries], Counter[str]()
    for summary in summaries:
        counts.update(summary.counts)
    ids = sorted(counts)
    runs = _shares(np.array([counts[name] for name in ids], int), _MOST_ROWS, cluster)
    shard_of = {name: k for k, (a, b) in enumerate(runs) for name in ids[a:b]}

    cut, start, pieces = cluster.starter(rows_between), 0, [list[Later[list[Columns]]]() for _ in runs]
    for batch, summary, own in zip(batches, summaries, names, strict=True):
        for k in {shard_of[name] for name in summary.counts}:
            pieces[k].append(cut(batch, ids[runs[k][0]], ids[runs[k][1] - 1], start, own))
        start += summary.counts.total()
    assemble = cluster.starter(partial(_assembled, _layouts(survey)), spread=True)
    notes = (*(note for _, rows in survey.found for note in rows.notes), *survey.notes)
    return Shards(cluster, [assemble(*each) for each in pieces], len(ids), start, tuple(survey.sources), notes)


def _surveyed(entries: Sequence[Entry]) -> Survey[Rows]:
    """Go through the files' outlines as if reading them here, for the same ids, notes and refusals."""
    outlines = (entry.outline for entry in entries)

    def outline(_: object) -> Rows:
        if isinstance(found := next(outlines), Exception):
            raise found
        return found

    return with_ids(survey_of((entry.file for entry in entries), outline))


def _name(summary: Batch) -> dict[int, str]:
    """The ids that the survey gave to entries with none, whose rows are now counted too."""
    names = {}
    for k, (_, outline, count) in enumerate(summary.entries):
        if isinstance(outline, Rows) and count and is_nameless(outline):
            names[k] = outline.columns["id"][0]
            summary.counts[names[k]] += count
    return names


def _layouts(survey: Survey[Rows]) -> list[Columns]:
    """No rows, in each set of columns that a file has: with these, every shard comes out with the same columns."""
    layouts = [{name: values[:0] for name, values in rows.columns.items()} for _, rows in survey.found]
    distinct = {tuple((name, values.dtype) for name, values in each.items()): each for each in layouts}
    return [each | {PLACE: np.arange(0)} for each in distinct.values()]


def _assembled(layouts: list[Columns], *pieces: list[Columns]) -> Shard:
    tracks = gather([Rows(columns, {}, {}, []) for each in (layouts, *pieces) for columns in each])
    columns = dict(tracks.columns)
    place = columns.pop(PLACE)
    return Shard(replace(tracks, columns=columns), place)


def _shares(sizes: Ints, most: int, cluster: Cluster) -> list[tuple[int, int]]:
    """Runs of about `most` in size, or smaller to give every worker some."""
    share = max(min(most, sizes.sum() / (_SHARES_A_WORKER * cluster.workers)), 1)
    starts = np.unique((np.cumsum(sizes) - sizes) // share, return_index=True)[1]
    return list(pairwise([0, *starts[1:].tolist(), len(sizes)]))

"""`compare_sizes`: an archive beside CSV, gzip, and the anomaly paper's deltas with gzip."""

import gzip
from dataclasses import replace
from typing import Unpack

import pandas as pd

from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.packing import DECIMALS, PARITY
from seadrift.packing.archive import encode_tracks, to_file
from seadrift.packing.chunks import whole_decimals
from seadrift.packing.directory import Directory

FLEET = "(fleet)"


def compare_sizes(
    tracks: TrackSource, *, decimals: int = DECIMALS, parity: float = PARITY, **options: Unpack[TableOptions]
) -> pd.DataFrame:
    """Bytes for ids, times and positions: rows `id,rows,csv,gzip,delta_gzip,sdpack,ratio`, the whole fleet first.

    `ratio` is `delta_gzip` over `sdpack`. A drifter's `sdpack` is its share of the fleet's archive, with parity.
    """
    decimals = whole_decimals(decimals)
    fixes = replace(read_tracks(tracks, **options), columns={})
    chunks = list(encode_tracks(fixes, decimals))
    whole = len(to_file(Directory(decimals, parity, {}, {}), chunks))
    own = pd.DataFrame([chunk.entry for chunk in chunks]).groupby("id")["size"].sum()

    table = fixes.to_pandas()
    deltas = table.assign(**table.groupby("id")[["lon", "lat"]].diff().fillna(table[["lon", "lat"]]).round(decimals))
    rows = [(FLEET, *_as_text(table, deltas), whole)]
    for k, name in enumerate(fixes.ids):
        if name in own:
            share = round(own[name] * whole / own.sum())
            rows.append((name, *_as_text(table[fixes.rows(k)], deltas[fixes.rows(k)]), share))
    sizes = pd.DataFrame(rows, columns=["id", "rows", "csv", "gzip", "delta_gzip", "sdpack"])
    return sizes.assign(ratio=(sizes["delta_gzip"] / sizes["sdpack"]).round(2))


def _as_text(table: pd.DataFrame, deltas: pd.DataFrame) -> tuple[int, int, int, int]:
    text, delta_text = (each.to_csv(index=False, lineterminator="\n").encode() for each in (table, deltas))
    return len(table), len(text), len(gzip.compress(text)), len(gzip.compress(delta_text))

"""`compare_sizes`: an archive beside CSV, gzip, and the anomaly paper's deltas with gzip."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.packing import DECIMALS, PARITY
from seadrift.packing.archive import encode_tracks, to_file
from seadrift.packing.chunks import whole_decimals
from seadrift.packing.directory import Directory

FLEET = "(fleet)"


def compare_sizes(
    tracks: TrackSource,
    *,
    decimals: int = DECIMALS,
    parity: float = PARITY,
    drifters: int | None = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Bytes for ids, times and positions: rows `id,rows,csv,gzip,delta_gzip,sdpack,ratio`, the whole fleet first.

    `ratio` is `delta_gzip` over `sdpack`. A drifter's `sdpack` is its share of the fleet's archive, with parity.
    `drifters` lists only the first so many, which takes half the time.
    """
    decimals = whole_decimals(decimals)
    fixes = replace(read_tracks(tracks, **options), columns={})
    chunks = encode_tracks(fixes, decimals)
    whole = len(to_file(Directory(decimals, parity, {}, {}), chunks))
    own = pd.DataFrame([chunk.entry for chunk in chunks]).groupby("id")["size"].sum()
    total = own.sum()

    table = fixes.to_pandas()
    codes, times = pd.factorize(table["time"])
    table = table.astype({"id": object}).assign(time=pd.Series(times.astype(str).to_numpy(object)[codes], dtype=object))
    deltas = table.assign(**table.groupby("id")[["lon", "lat"]].diff().fillna(table[["lon", "lat"]]).round(decimals))
    present = np.flatnonzero(rows := np.diff(fixes.offsets))[:drifters]
    ids, parts = fixes.ids[present], [fixes.rows(k) for k in present.tolist()]
    with ThreadPoolExecutor() as pool:  # gzip frees the interpreter to write the next text
        plain, of_deltas = [pool.map(_plain_and_gzipped, _as_csv(each, parts)) for each in (table, deltas)]
        (csv, gzipped), (_, delta_gzip) = np.transpose(list(plain)), np.transpose(list(of_deltas))
    sizes = pd.DataFrame(
        {
            "id": [FLEET, *ids],
            "rows": [len(table), *rows[present]],
            "csv": csv,
            "gzip": gzipped,
            "delta_gzip": delta_gzip,
            "sdpack": [whole, *(round(own[name] * whole / total) for name in ids)],
        }
    )
    return sizes.assign(ratio=(sizes["delta_gzip"] / sizes["sdpack"]).round(2))


def _as_csv(table: pd.DataFrame, parts: list[slice]) -> list[bytes]:
    """The whole table's file, then each part's. The parts follow one another from its first row."""
    header = f"{','.join(table.columns)}\n".encode()
    *bodies, rest = (
        table[rows].to_csv(header=False, index=False, lineterminator="\n").encode()
        for rows in (*parts, slice(parts[-1].stop if parts else 0, None))
    )
    return [header + body for body in (b"".join([*bodies, rest]), *bodies)]


def _plain_and_gzipped(text: bytes) -> tuple[int, int]:
    return len(text), len(gzip.compress(text))

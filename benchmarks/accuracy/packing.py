"""The size of `.sdpack` beside the alternatives, and the accuracy of `fill`, on the tracks in the files given.

With no files, it uses synthetic drifters. pcodec takes part if it is installed.
"""

import gzip
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import seadrift as sd
from seadrift.geo import distance, wrap_lon
from seadrift.synthetic import synthetic_sea

from ..speed.peers.with_parquet import write_deltas


def delta_gzip(table):
    deltas = table.assign(**table.groupby("id")[["lon", "lat"]].diff().fillna(table[["lon", "lat"]]).round(5))
    return len(gzip.compress(deltas.to_csv(index=False).encode()))


def pcodec(tracks):
    from pcodec import ChunkConfig, standalone

    wholes = [tracks.time.astype(np.int64), *np.rint(np.stack([tracks.lon, tracks.lat]) * 1e5).astype(np.int64)]
    series = [values[tracks.rows(k)] for k in range(len(tracks)) for values in wholes]
    return sum(len(standalone.simple_compress(values, ChunkConfig())) for values in series)


def compare_codecs(table, path):
    write_deltas(table, tuned := path.with_suffix(".parquet"))
    sizes = {
        "deltas + gzip": delta_gzip(table),
        "Parquet + zstd": len(table.to_parquet(compression="zstd")),
        "the same, of deltas": tuned.stat().st_size,
    }
    if find_spec("pcodec"):
        sizes["pcodec"] = pcodec(sd.read_tracks(table))
    sizes |= {"sdpack, no parity": sd.pack(table, path, parity=0).size, "sdpack": sd.pack(table, path).size}
    print(f"{'':20}bytes a fix   times smaller")
    for name, size in sizes.items():
        print(f"{name:20}{size / len(table):11.2f}{sizes['deltas + gzip'] / size:16.2f}")


def measure_messages(table):
    for size, loss in ((340, None), (340, 0.2), (100, 0.2)):
        total = sum(map(len, sd.to_packets(table[:20_000], size, loss=loss)))
        print(f"Packets of {size} bytes, loss {loss}: {total / len(table[:20_000]):.1f} bytes a fix")


def measure_filling(table):
    table = table.drop_duplicates(["id", "time"], ignore_index=True)
    for run in (1, 3, 8):
        hidden = np.arange(len(table)) % (12 * run) >= 11 * run
        given = table.assign(lon=table.lon.mask(hidden), lat=table.lat.mask(hidden))
        filled = table[hidden].merge(sd.fill_gaps(given).to_pandas().query("estimated"), on=["id", "time"])
        if len(filled):
            km = distance(filled.lon_x, filled.lat_x, filled.lon_y, filled.lat_y) / 1000
            clock = given.assign(lon=given.lon.dropna().pipe(lambda lon: lon * 0 + np.unwrap(lon, period=360)))
            line = clock.set_index("time").groupby("id")[["lon", "lat"]].apply(lambda own: own.interpolate("time"))
            line = filled.join(line, on=["id", "time"])
            straight = distance(line.lon_x, line.lat_x, wrap_lon(line.lon), line.lat) / 1000
            held = [f"{np.mean(km <= filled[f'radius{share}_km']):.0%}" for share in (50, 90)]
            print(
                f"Filling {run} in a row: median error {np.median(km):.2f} km (a straight line "
                f"{np.median(straight):.2f}); the 50% and 90% radii hold {' and '.join(held)}"
            )


def main():
    tracks = sd.read_tracks(sys.argv[1:]) if sys.argv[1:] else synthetic_sea(days=30).drifters(190)[0]
    table = tracks.to_pandas()[["id", "time", "lon", "lat"]].dropna().round({"lon": 5, "lat": 5})
    with tempfile.TemporaryDirectory() as folder:
        compare_codecs(table, Path(folder, "fleet.sdpack"))
    measure_messages(table)
    measure_filling(table)


if __name__ == "__main__":
    main()

"""How well, and how fast, `seadrift screen` finds real and planted faults."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import seadrift as sd
from seadrift.geo import distance, move
from seadrift.synthetic import synthetic_sea

from ..speed.peers.environments import python_of
from .planted_faults import KINDS, NEVER_BAD, fleet, stretches

HOUR = pd.Timedelta("1h")
FIXES = ["id", "time", "lon", "lat"]
TRAJAN = """
import sys, time, numpy as np, trajan, xarray as xr
tracks = xr.load_dataset(sys.argv[1])
start = time.process_time()
kept = tracks.traj.filter(method=sys.argv[2], max_speed=1.543)
print(time.process_time() - start)
np.save(sys.argv[1] + ".npy", kept.lon.isnull().values)
"""


def show(heading, table):
    print(f"\n{heading}\n{pd.DataFrame(table).to_string(float_format='{:.3g}'.format, na_rep='-')}", flush=True)


def clear_cases(table):
    """Bad: flagged, and over 3 km off the line between unflagged fixes at most 6 h apart. Good: unflagged.

    Repeats, and the fixes after them, are neither. Also returns the flagged fixes within 1.5 km of that line.
    """
    passed = table[["time", "lon", "lat"]].where(~table.label_bad_fix).groupby(table.id)
    before, after = passed.ffill(), passed.bfill()
    share = (table.time - before.time) / (after.time - before.time)
    off = distance(*(before[c] + share * (after[c] - before[c]) for c in ("lon", "lat")), table.lon, table.lat)
    repeat = (table.groupby("id")[["lon", "lat"]].diff() == 0).all(axis=1)
    fresh = ~(repeat | repeat.shift(fill_value=False))
    bad = fresh & table.label_bad_fix & (off > 3e3) & (after.time - before.time <= 6 * HOUR)
    return bad, fresh & ~table.label_bad_fix, ~repeat & table.label_bad_fix & (off < 1.5e3)


def timed(tracks, **options):
    sd.screen(tracks.where(tracks.track_of_row < 4), **options)
    start = time.process_time()
    flag = sd.screen(tracks, **options).flag
    return flag == ("unusual" if "model" in options else "bad_fix"), time.process_time() - start


def by_trajan(table, method):
    padded = table.assign(trajectory=pd.factorize(table.id)[0], obs=table.groupby("id").cumcount())
    dataset = padded.set_index(["trajectory", "obs"])[FIXES[1:]].to_xarray()
    dataset["trajectory"].attrs["cf_role"] = "trajectory_id"
    with tempfile.TemporaryDirectory() as folder:
        dataset.to_netcdf(path := f"{folder}/tracks.nc")
        words = [python_of("trajan"), "-c", TRAJAN, path, method]
        done = subprocess.run(words, capture_output=True, text=True, check=True)
        return np.load(f"{path}.npy")[padded.trajectory, padded.obs], float(done.stdout)


def flagged_fixes(path, trajan):
    table = pd.read_parquet(path).sort_values(["id", "time"], ignore_index=True)
    (bad, good, on_line), tracks, last = clear_cases(table), sd.read_tracks(table[FIXES]), table.groupby("id").shift()
    speed = distance(last.lon, last.lat, table.lon, table.lat) / (table.time - last.time).dt.total_seconds()
    runs = {
        "auto": timed(tracks),
        "auto, causal": timed(tracks, causal=True),
        "dbscan": timed(tracks, model="dbscan"),
        "over 3 knots from the row before": (speed > 1.543, np.nan),
        **{f"trajan {each}": by_trajan(table, each) for each in ("speed", "nsigma_sliding") if trajan},
    }
    rows = {}
    for name, (said, seconds) in runs.items():
        hits, false = (said & bad).sum(), (said & good).sum()
        rows[name] = {
            "F1": 2 * hits / (hits + false + bad.sum()),
            "precision": hits / (hits + false),
            "recall": hits / bad.sum(),
            "false per 1,000": 1000 * false / good.sum(),
            "share of those on the line": said[on_line].mean(),
            "million fixes a CPU second": len(table) / seconds / 1e6,
        }
    show(f"{path.name}: {bad.sum():,} clearly bad fixes in {len(table):,}", pd.DataFrame(rows).T)


def strandings(data):
    """The reference is the first fix after release from which the next 6 h of fixes stay within 100 m."""
    rows = {}
    for name in ("kiel/drifters_raw.csv", "cf-padded/barents.nc"):
        whole, live = (sd.screen(data / "formats/tracks" / name, causal=each).to_pandas() for each in (False, True))
        for drifter, track in whole.assign(live=live.flag).query("flag != 'duplicate'").groupby("id"):
            track = track.dropna(subset="lon").sort_values("time").set_index("time")
            if len(track) < 100:
                continue
            speed = distance(track.lon.shift(), track.lat.shift(), track.lon, track.lat) / track.index.diff().seconds
            release = track.index[(speed > 2) & (track.index < "2023-04-25")].max() if "kiel" in name else pd.NaT
            early, sea = track[track.index <= release], track[~(track.index <= release)]
            ahead = ((at, sea[at : at + 6 * HOUR]) for at in sea.index)
            still = (
                at for at, on in ahead if len(on) > 8 and distance(*on.iloc[0][FIXES[2:]], on.lon, on.lat).max() < 100
            )
            stranded = next(still, pd.NaT)
            afloat = sea[sea.index < stranded] if pd.notna(stranded) else sea[sea.index < "2023-05-03"]
            rows[drifter] = {
                "before release": len(early),
                "of those flagged": early.flag.isin(["ashore", "aboard"]).sum(),
                "stranded": stranded,
                "error h": (sea.index[sea.flag == "aground"].min() - stranded) / HOUR,
                "causal delay h": (sea.index[sea.live == "aground"].min() - stranded) / HOUR,
                "afloat": len(afloat),
                "of those aground or ashore": afloat.flag.isin(["aground", "ashore"]).sum(),
            }
    show("Strandings", pd.DataFrame.from_dict(rows, orient="index"))


def planted(data, pacific):
    repeats = (pacific.groupby("id")[["lon", "lat"]].diff() == 0).all(axis=1).groupby(pacific.id).transform("mean")
    true = synthetic_sea(days=21).drifters(60, type="undrogued")[1]
    hourly = true.where(true.first_in_each(3600)).to_pandas()
    lon, lat = move(hourly.lon, hourly.lat, np.random.default_rng(0).normal(0, 500, (len(hourly), 2)) @ [1, 1j])
    sets = {
        "German Bight, 10 min": (sd.read_tracks(sorted(data.glob("bench/german-bight/*"))).to_pandas(), 12),
        "Pacific without repeats, 1 h": (pacific[repeats < 0.01], 20),
        "subarctic, 6 h": (pd.read_parquet(data / "bench/subarctic-6h.parquet"), 30),
        "synthetic, 1 h": (hourly, 20),
        "the same, 500 m errors": (hourly.assign(lon=lon, lat=lat), 20),
    }
    for causal in (False, True):
        rows = {}
        for label, (table, days) in sets.items():
            pieces = list(stretches(table, days))[:100]

            def flags(name, pieces=pieces, causal=causal):
                return sd.screen(fleet(pieces, name), causal=causal).to_pandas().set_index("planted").flag

            clean = flags(None)
            rows[label] = {
                "stretches": len(pieces),
                **{name: (flags(name).loc[True] == flag).mean() for name, (flag, _) in KINDS.items()},
                **{f"bad_fix in {name}": (flags(name).loc[True] == "bad_fix").mean() for name in NEVER_BAD},
                "unplanted: bad_fix per 1,000": 1000 * (clean == "bad_fix").mean(),
                "unplanted: unusual per 1,000": 1000 * (clean == "unusual").mean(),
                "unplanted: others per 1,000": 1000 * (~clean.isin(["good", "bad_fix", "unusual"])).mean(),
            }
        show(f"Share of planted fixes given the right flag{', causal' * causal}", rows)


def losses(table):
    return sd.screen(table).events.query("event == 'drogue_lost'").set_index("id").start


def drogues(data, pacific):
    """A slip of 1.5% of the wind is added from the middle of each buoy that the data centre mostly calls drogued."""
    table = pacific.dropna(subset=["wind_u", "wind_v", "label_drogue_test"])
    on, times = (table.label_drogue_test % 10 == 3).groupby(table.id), table.groupby("id").time
    table = table[(on.transform("mean") > 0.7) & (times.transform("max") - times.transform("min") > 60 * 24 * HOUR)]
    times = table.groupby("id").time
    slip = 0.015 * (table.wind_u + 1j * table.wind_v) * times.diff().dt.total_seconds().fillna(0)
    repeat = (table.groupby("id")[["lon", "lat"]].diff() == 0).all(axis=1)
    shift = slip.where(table.time > times.transform("median"), 0).groupby(table.id).transform(np.cumsum)
    lon, lat = move(table.lon, table.lat, shift.mask(repeat).groupby(table.id).ffill())
    days = abs(losses(table.assign(lon=lon, lat=lat)) - times.median()).dropna() / (24 * HOUR)
    print(f"\nPlanted drogue losses: {len(days)} of {times.ngroups} found, median error {days.median():.1f} days")
    print(f"Losses reported in the same buoys as they are: {len(losses(table))}")
    subarctic = pd.read_parquet(data / "bench/subarctic-6h.parquet")
    dated = (subarctic.groupby("id").drogued.diff() < 0).sum()
    print(f"Subarctic, which has no wind: {len(losses(subarctic[FIXES]))} losses reported, of {dated} dated")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds bench/ and formats/")
    parser.add_argument("--flagged", default="pacific-2015.parquet", help="the file in bench/ with flagged fixes")
    parser.add_argument("--trajan", action="store_true", help="score its filters too")
    parser.add_argument("--only", choices=["flagged", "strandings", "planted", "drogues"])
    options = parser.parse_args()
    pacific = pd.read_parquet(options.data / "bench/pacific-2015.parquet").sort_values(["id", "time"])
    parts = {
        "flagged": lambda: flagged_fixes(options.data / "bench" / options.flagged, options.trajan),
        "strandings": lambda: strandings(options.data),
        "planted": lambda: planted(options.data, pacific),
        "drogues": lambda: drogues(options.data, pacific),
    }
    for name in [options.only] if options.only else parts:
        parts[name]()


if __name__ == "__main__":
    main()

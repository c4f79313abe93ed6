"""January 2016 of the Pacific fleet through the live loop.

Every six hours of a simulated clock, that period's fixes land in a folder as a CSV file, and one cycle runs.
"""

import argparse
import resource
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pandas as pd

import seadrift as sd

START, STEP = pd.Timestamp("2016-01-01"), pd.Timedelta("6h")
CONFIG = """
interval = "6h"
fixes.files = "incoming"
forecast = { every = "12h", files = ["forecast.csv"] }
update.every = "8d"
regions = [
    { name = "Luzon Strait", area = [119.5, 18.5, 123, 22.5] },
    { name = "Izu Ridge", area = [138, 28, 142, 35] },
]
"""
QUERIES = (
    "SELECT count(DISTINCT due - 3600 * lead_hours) issue_times, sum(lead_hours = 24) forecasts, "
    "count(DISTINCT id) drifters FROM forecasts",
    "SELECT lead_hours, count(*) scored, avg(error_km) error_km, avg(persistence_km) persistence_km, "
    "avg(error_km) / avg(persistence_km) ratio, avg(error_km <= radius50_km) coverage50, "
    "avg(error_km <= radius90_km) coverage90 FROM forecasts WHERE error_km IS NOT NULL GROUP BY lead_hours",
    "SELECT kind, count(*) alerts, count(DISTINCT id) drifters, "
    "sum(raised = (SELECT min(since) FROM models)) in_first_cycle, "
    "sum(json_extract(body, '$.text') LIKE '% is due to %') foreseen FROM alerts GROUP BY kind",
    "SELECT date(time, 'unixepoch') day, taken, text FROM updates",
)


def replay(fixes, folder, days):
    """The CPU seconds of each cycle, and what it did."""
    (folder / "incoming").mkdir(parents=True)
    (config := folder / "pacific.toml").write_text(CONFIG)
    before, cycles = START - pd.Timedelta("40D"), []
    for now in pd.date_range(START, START + pd.Timedelta(days=days), freq=STEP):
        arrived = fixes[(fixes["time"] > before) & (fixes["time"] <= now)]
        arrived.to_csv(folder / f"incoming/{now:%Y%m%d%H}.csv", index=False)
        began, lines = time.process_time(), []
        status = sd.watch(config, replay=(now, now), report=lines.append)
        topics = {line.split()[1] for line in lines}
        work = "first" if now == START else next((each for each in ("model", "forecast") if each in topics), "plain")
        cycles.append((work, 1 + (now - START).days // 10, time.process_time() - began, len(status.troubles)))
        before = now
    return pd.DataFrame(cycles, columns=["work", "ten_days", "seconds", "troubles"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--days", type=float, default=30.75)
    parser.add_argument("--keep", type=Path, help="a new folder to run in, and leave")
    given = parser.parse_args()
    fixes = pd.read_parquet(given.data / "bench/pacific-2015.parquet").filter(regex="^(?!label_)")
    # The shipped model knows these ids. Under them the loop would, rightly, hold nothing out and try no update.
    fixes["id"] = "p" + fixes["id"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        cycles, state = replay(fixes, folder, given.days), folder / "pacific-watch/replay/state.sqlite"
        with closing(sqlite3.connect(state)) as connection:
            for query in QUERIES:
                print(pd.read_sql(query, connection).round(3).to_string(index=False), end="\n\n")
        print(cycles.groupby(["work", "ten_days"])["seconds"].agg(["count", "median", "max"]).round(2))
        gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"\n{len(cycles)} cycles, {(cycles['troubles'] > 0).sum()} with a trouble; "
            f"{cycles['seconds'].sum():.0f} CPU seconds; {gigabytes:.2f} GB; "
            f"the state is {state.stat().st_size / 1e6:.0f} MB."
        )


if __name__ == "__main__":
    main()

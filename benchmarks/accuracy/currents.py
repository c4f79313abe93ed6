"""Skill, calibration and speed of the default model of currents, month by month on a radar series.

    python -m benchmarks.accuracy.currents RADAR.nc --months 2023-02 2023-03 [--until 2023-08-01T23:00] [--wind WIND.nc]

For each month the model is trained on all that came before. Each forecast is given seven days and runs 24 hours.
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

import seadrift as sd
from seadrift.currents.series import GAP, Series
from seadrift.engine import Status
from seadrift.geo import displacement

BASELINES = ("no-current", "persistence", "day-repeat", "tides", "day-mean")
HOUR = np.timedelta64(1, "h")
EVERY, WEEK, DAY, MEMBERS, PLACES = 29, 168, 24, 32, 40
GAUSSIAN = np.sqrt(-2 * np.log([0.5, 0.1]))


def cases(series, month):
    """The past and the truth. The odd interval takes the issue time round the clock."""
    for now in np.flatnonzero(series.time.astype("datetime64[M]") == month)[::EVERY]:
        past = series[max(0, now + 1 - WEEK) : now + 1]
        if now + DAY < len(series) and past.observed[-1].any() and past.observed.any(axis=(1, 2)).sum() >= 3 * DAY:
            yield past, series[now : now + DAY + 1]


def forecasts(past, models, wind):
    field, silent = past.to_field(), past.values.copy()
    silent[-2 * DAY :] = GAP
    runs = {name: (field, name) for name in BASELINES} | {
        "untrained": (field, "auto"),
        "untrained, 3 days": (past[-3 * DAY :].to_field(), "auto"),
        "trained": (field, models["trained"]),
        "trained, 2 days out": (replace(past, values=silent).to_field(), models["trained"]),
    }
    if wind:
        runs["trained, wind"] = (sd.Forcing(field, wind), models["wind"])
    return {name: sd.forecast_currents(given, model=model) for name, (given, model) in runs.items()}


def ends(sea, lon, lat, start):
    """Where particles are a day on: NaN if they met a hole that could not be bridged, or left the grid."""
    release = pd.DataFrame({"lon": lon, "lat": lat})
    run = sd.simulate(sea, release, at=start, hours=DAY, every="24h", object="water", diffusivity=0, coast="none")
    last = run.to_xarray().isel(time=-1)
    return np.where(last.status == Status.DRIFTING, displacement(lon, lat, last.lon, last.lat), np.nan)


def particles(past, truth, made, model, rng):
    """Misses in km of the mean and of persistence, and the truth's rank by distance from the centre of the cloud."""
    rows, columns = np.nonzero(truth.observed.mean(axis=0) > 0.9)
    if len(rows) < PLACES:
        return np.empty((0, 3))
    some = rng.choice(len(rows), PLACES, replace=False)
    lon, lat, start = past.lon[columns[some]], past.lat[rows[some]], past.time[-1]
    real, mean, held = (
        ends(sd.Forcing(replace(each.to_field(), patchy=True)), lon, lat, start)
        for each in (truth, made["trained"].mean, made["persistence"].mean)
    )
    sea = sd.extend_currents(sd.Forcing(past.to_field()), start + DAY * HOUR, model=model, members=MEMBERS)
    cloud = ends(sea, lon.repeat(MEMBERS), lat.repeat(MEMBERS), start).reshape(PLACES, MEMBERS)
    inside = np.isfinite(cloud).sum(axis=1)
    rank = ((np.abs(cloud - mean[:, None]) < np.abs(real - mean)[:, None]).sum(axis=1) + 0.5) / (inside + 1)
    found = np.c_[np.abs(mean - real) / 1000, np.abs(held - real) / 1000, rank]
    return found[np.isfinite(found).all(axis=1) & (inside >= 0.9 * MEMBERS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("radar")
    parser.add_argument("--months", nargs="+", type=np.datetime64, required=True)
    parser.add_argument("--until")
    parser.add_argument("--wind")
    given = parser.parse_args()
    sea = sd.read_forcing(given.radar, given.wind, until=given.until)
    series, rng = Series.of(sea.current), np.random.default_rng(0)
    squares, sizes, drifts = defaultdict(lambda: defaultdict(float)), defaultdict(list), []
    for month in given.months:
        before, started = series[: np.searchsorted(series.time, month)].to_field(), time.process_time()
        models = {"trained": sd.train(before)}
        print(f"{month}: trained in {time.process_time() - started:.1f} CPU seconds", flush=True)
        if sea.wind:
            models["wind"] = sd.train(sd.Forcing(before, sea.wind))
        for past, truth in cases(series, month):
            made = forecasts(past, models, sea.wind)
            scored = np.isfinite(truth.values[1:] + made["day-mean"].outlook.mean)
            for name, forecast in made.items():
                errors = np.abs(np.nan_to_num(forecast.outlook.mean) - truth.values[1:])[scored]
                squares[str(month)][name] += float(np.sum(errors**2))
                if forecast.outlook.spread is not None:
                    sizes[name].append((errors / forecast.outlook.spread[scored])[::5])
            drifts.append(particles(past, truth, made, models["trained"], rng))

    table = pd.DataFrame(squares)
    table = (table / table.loc["day-mean"]) ** 0.5
    table["mean"] = table.mean(axis=1)
    for name, parts in sizes.items():
        found = np.concatenate(parts)
        table.loc[name, ["in 50%", "in 90%"]] = (found[np.isfinite(found), None] < GAUSSIAN).mean(axis=0)
    print(f"RMSE over the last day's mean, {len(drifts)} forecasts\n{table.round(3).to_string(na_rep='')}")
    miss, held, rank = np.concatenate(drifts).T
    print(
        f"{len(miss):,} particles, a day on: {miss.mean():.1f} km from the truth, and {held.mean():.1f} km with "
        f"persistence. The cloud's 50% and 90% circles held {np.mean(rank < 0.5):.0%} and {np.mean(rank < 0.9):.0%}."
    )


if __name__ == "__main__":
    main()

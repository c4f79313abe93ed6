"""Scoring, filtering and resampling in trajan 0.12, each from the layout in which it is quickest."""

import numpy as np
import pandas as pd
import trajan

from .answers import whole_hours

_FASTEST = 1.543  # m/s: three knots


def separation(source, clock):
    pairs = np.load(source)
    with clock:
        metres = trajan.skill.distance_between_trajectories(*pairs)
    return {"values": metres}


def skill(source, clock):
    pairs = np.load(source).transpose(0, 2, 1).copy()
    with clock:
        scores = trajan.skill.liu_weissberg(*pairs, cumulative=True)
    return {"values": scores[1:].T}


def flag(source, clock):
    """On one clock for all tracks, which spares it splitting and joining them."""
    table = pd.read_parquet(source)
    tracks = _dataset(table.assign(trajectory=pd.factorize(table.id)[0]), "time")
    with clock:
        kept = tracks.traj.filter(method="speed", max_speed=_FASTEST)
    return {"bad": kept.lon.isnull().values[tracks.lon.notnull().values]}


def hourly(source, clock):
    table = pd.read_parquet(source)
    tracks = _dataset(table.assign(trajectory=pd.factorize(table.id)[0], obs=table.groupby("id").cumcount()), "obs")
    hours = whole_hours(table)
    with clock:
        gridded = tracks.traj.gridtime(hours)
    return {"places": np.array([gridded.lon, gridded.lat])}


def _dataset(table, along):
    dataset = table.drop(columns="id").set_index(["trajectory", along]).to_xarray().sortby(along)
    dataset["trajectory"].attrs["cf_role"] = "trajectory_id"
    return dataset

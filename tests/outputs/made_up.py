"""Forecasts whose every number is known, made without a model."""

from dataclasses import replace

import numpy as np

from seadrift.geo import move
from seadrift.io.output import provenance
from seadrift.results.forecast import Forecast
from seadrift.tracks import Tracks

ISSUED = np.datetime64("2024-03-01T12:00", "us")


def made_up(places=((-30.0, 40.0),), ids=None, velocity=0.2, hours=72, **changes):
    """From each place at a steady `velocity`, with radii that grow by 5 and 10 km a day."""
    lon, lat = np.array(places, float).T[..., None]
    ids = np.array(ids or [f"buoy-{k:04}" for k in range(len(lon))], object)
    leads, before = np.arange(hours + 1.0), np.arange(-48, 1)
    ahead = move(lon, lat, velocity * leads * 3600)
    past_lon, past_lat = (np.ravel(x) for x in move(lon, lat, velocity * before * 3600))
    past_time = np.tile(ISSUED + before * np.timedelta64(1, "h"), len(ids))
    past = Tracks(ids, np.arange(len(ids) + 1) * len(before), past_time, past_lon, past_lat)
    ones = np.ones(ahead[0].shape)
    forecast = Forecast(
        ids=ids,
        issued=np.full(len(ids), ISSUED),
        lead_hours=leads,
        lon=ahead[0],
        lat=ahead[1],
        radius50_km=ones * leads * 5 / 24,
        radius90_km=ones * leads * 10 / 24,
        elongation=ones * 2.0,
        bearing=ones * 90.0,
        status=np.full(ones.shape, "drifting", object),
        past=past,
        set_aside=past.where(np.zeros(len(past_time), bool)),
        skipped={},
        model="auto",
        hindcast=False,
        provenance=provenance(["buoys.csv"], hours=hours),
    )
    return replace(forecast, **changes)

"""Scoring earlier forecasts as the truth arrives, by the backtest's rules, beside persistence."""

import numpy as np
import pandas as pd

from seadrift.arrays import Bools, Floats
from seadrift.evaluate.tracks.truth import find_truth
from seadrift.geo import distance, wrap_lon
from seadrift.live.cycle import Cycle
from seadrift.prediction import Prediction
from seadrift.times import DAY, HOUR
from seadrift.tracks import Tracks
from seadrift.wording import counted

_REVISED_FOR = 7 * DAY  # late and corrected fixes change a score for this long
_UNSCORED = ("aground", "last good fix", "too fast to be adrift")


def scored_leads(hours: float) -> Floats:
    """The whole days up to three, and the end."""
    return np.unique(np.minimum([24, 48, 72, hours], hours))


def scorable(made: Prediction) -> Bools:
    """The drifters that are adrift and have been heard from lately."""
    return np.array([not any(words in status for words in _UNSCORED) for status in made.status[:, 0]], bool)


def keep_for_scoring(cycle: Cycle, made: Prediction, baseline: Prediction, version: int) -> None:
    """The two are of the same drifters, at the same leads."""
    tracks = np.flatnonzero(scorable(made))
    for lead in scored_leads(cycle.config.hours):
        at = tracks, np.abs(made.lead_hours - lead).argmin()
        columns = wrap_lon(made.lon), made.lat, made.radius50_km, made.radius90_km, wrap_lon(baseline.lon), baseline.lat
        rows = zip(made.ids[tracks], *(column[at].tolist() for column in columns), strict=True)
        cycle.store.run_many(
            "INSERT OR IGNORE INTO forecasts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
            [(cycle.now + lead * HOUR, name, lead, version, *rest) for name, *rest in rows],
        )


def score_forecasts(cycle: Cycle, afloat: Tracks) -> None:
    """`afloat` has no fix that is faulty, aboard or ashore."""
    query = "SELECT * FROM forecasts WHERE due BETWEEN ? AND ?"
    due = pd.DataFrame(cycle.store.records(query, cycle.now - _REVISED_FOR, cycle.now))
    if due.empty or not len(afloat.time):
        return
    due = due.assign(track=pd.Index(afloat.ids).get_indexer(due["id"])).query("track >= 0")
    truth, first = find_truth(afloat), 0
    for lead, rows in due.groupby("lead_hours"):
        places = truth.places(rows["track"].to_numpy(), rows[["due"]].to_numpy(), lead * HOUR)
        lon, lat = (each[:, 0] for each in places)
        error, baseline = (
            (distance(rows[f"{whose}lon"], rows[f"{whose}lat"], lon, lat) / 1000).round(3)
            for whose in ("", "persistence_")
        )
        before = rows["error_km"].to_numpy(float)
        changed = (error != before) & ~(np.isnan(error) & np.isnan(before))
        first += int((np.isnan(before) & changed).sum())
        cycle.store.run_many(
            "UPDATE forecasts SET error_km = ?, persistence_km = ? WHERE due = ? AND id = ? AND lead_hours = ?",
            zip(
                error[changed],
                baseline[changed],
                *(rows[key][changed] for key in ("due", "id", "lead_hours")),
                strict=True,
            ),
        )
    if first:
        cycle.say("scored", f"{counted(first, 'position')} of earlier forecasts.")

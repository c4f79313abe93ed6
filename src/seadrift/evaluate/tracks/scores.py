"""The scores of each case. Those "so far" are means over the steps up to a lead at which the truth is known."""

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.evaluate.tracks.energy import energy_score
from seadrift.evaluate.tracks.replay import Answers
from seadrift.evaluate.tracks.trials import Trials
from seadrift.forecasting.hindsight import Hindsight
from seadrift.geo import displacement, wrap_lon

_STILL = 1.0  # metres: a shorter displacement has no direction, and its angle error is that of a guess


def coordinate_spread(truth: Hindsight) -> tuple[float, float]:
    """The standard deviations of longitude and latitude about each drifter's own mean, pooled over the fleet."""
    track = truth.fixes.track_of_row
    counts = np.maximum(np.bincount(track), 1)
    lon, lat = (np.std(each - (np.bincount(track, each) / counts)[track]) for each in (truth.lon, truth.fixes.lat))
    return max(float(lon), 1e-6), max(float(lat), 1e-6)


def liu_weisberg(separation: Floats, legs: Floats, known: Bools) -> Floats:
    """The skill so far (Liu and Weisberg 2011, tolerance 1), before it is clipped at 0.

    From (n, steps) separations and observed leg lengths.
    """
    travelled = np.cumsum(np.where(known, legs, 0), axis=1)
    errors, lengths = (np.cumsum(np.where(known, each, 0), axis=1) for each in (separation, travelled))
    return 1 - errors / np.maximum(lengths, 1e-9)


class Scorer:
    """Holds all that depends on the truth alone. A row is the lead `step + 1` of a `case`."""

    def __init__(self, trials: Trials, leads: Floats, rows: Bools, spread: tuple[float, float]) -> None:
        self._trials, self._spread = trials, spread
        known = np.isfinite(trials.lon)
        self._known = known[:, 1:]
        self._before: Ints = np.maximum.accumulate(np.where(known, np.arange(len(leads)), 0), axis=1)[:, :-1]
        self._seconds = leads[1:] - leads[self._before]
        self._legs, self._outward = self._paths(trials.lon, trials.lat)
        self.case, self.step = np.nonzero(rows & self._known)
        self._counts = np.cumsum(self._known, axis=1)[self.case, self.step]

    def __call__(self, answers: Answers) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The scores of each row, and those to draw against every lead, on (cases, steps)."""
        trials, row, lead = self._trials, (self.case, self.step), (self.case, self.step + 1)
        lon, lat, true_lon, true_lat = (each[:, 1:] for each in (answers.lon, answers.lat, trials.lon, trials.lat))
        miss = displacement(lon, lat, true_lon, true_lat)
        separation, radii = np.abs(miss), answers.radii[:, 1:]
        inside = np.where(np.isnan(radii + separation[..., None]), np.nan, separation[..., None] < radii)
        legs, outward = self._paths(answers.lon, answers.lat)
        still = np.minimum(np.cumsum(np.abs(np.nan_to_num(legs)), axis=1), np.abs(self._outward)) < _STILL
        east, north = np.abs(wrap_lon(lon - true_lon)), np.abs(lat - true_lat)
        x, y = east / self._spread[0], north / self._spread[1]
        skill = np.where(self._known, liu_weisberg(separation, np.abs(self._legs), self._known), np.nan)
        curves = {
            "separation_km": separation / 1000,
            "skill": np.maximum(skill, 0),
            "coverage50": inside[..., 0],
            "coverage90": inside[..., 1],
        }
        scores = {
            "steps": self._counts,
            "lon": answers.lon[lead],
            "lat": answers.lat[lead],
            "true_lon": trials.lon[lead],
            "true_lat": trials.lat[lead],
            "radius50_km": radii[row][:, 0] / 1000,
            "radius90_km": radii[row][:, 1] / 1000,
            **{name: values[row] for name, values in curves.items()},
            "unclipped_skill": skill[row],
            "energy_km": energy_score(miss[row], radii[row], answers.stretch[lead]) / 1000,
            "mean_distance_km": self._so_far(separation) / 1000,
            "angle_deg": self._so_far(np.where(still, 90, np.abs(np.angle(outward * self._outward.conj(), deg=True)))),
            "mae_deg": self._so_far(east + north),
            "normalised_mse": self._so_far(x**2 + y**2) / 2,
            "normalised_mae": self._so_far(x + y) / 2,
        }
        for name, part in (("u", np.real), ("v", np.imag)):
            true, error = part(self._legs) / self._seconds, part(legs - self._legs) / self._seconds
            moments = {"mse": error**2, "mae": np.abs(error), "true_mean": true, "true_mean_square": true**2}
            scores |= {f"{name}_{moment}": self._so_far(values) for moment, values in moments.items()}
        return scores, curves

    def _paths(self, lon: Floats, lat: Floats) -> tuple[Vectors, Vectors]:
        """Metres to each step, from the scored step before it and from the true start."""
        before = np.take_along_axis(lon, self._before, axis=1), np.take_along_axis(lat, self._before, axis=1)
        start = self._trials.lon[:, :1], self._trials.lat[:, :1]
        return displacement(*before, lon[:, 1:], lat[:, 1:]), displacement(*start, lon[:, 1:], lat[:, 1:])

    def _so_far(self, values: Floats) -> Floats:
        return np.cumsum(np.where(self._known, values, 0), axis=1)[self.case, self.step] / self._counts

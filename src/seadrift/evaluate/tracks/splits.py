"""Dividing a fleet into what is trained on and what is scored."""

from dataclasses import dataclass

import numpy as np

from seadrift.arrays import Bools, Floats
from seadrift.errors import SeadriftError, unknown_name
from seadrift.evaluate.tracks.timeline import Timeline
from seadrift.evaluate.train_share import checked_share
from seadrift.times import DAY, clock, from_seconds, to_seconds
from seadrift.tracks import Tracks

SPLITS = ("time", "drifter", "leave-one-out", "per-drifter", "none")


@dataclass(frozen=True)
class Fold:
    trained_until: Floats
    """For each track, in seconds since 1970; minus infinity if none of it is trained on."""
    scored: Bools

    def training(self, tracks: Tracks) -> Tracks:
        rows = tracks.where(to_seconds(tracks.time) <= self.trained_until[tracks.track_of_row])
        return rows.take(np.flatnonzero(np.diff(rows.offsets)))


@dataclass(frozen=True)
class Split:
    name: str
    description: str
    scored_from: Floats
    """The earliest issue time of each track."""
    folds: list[Fold]
    """No track is scored in two."""


def make_split(
    name: str, fixes: Tracks, wanted: Bools, until: float | None, share: float | None, every: float, seed: int
) -> Split:
    """Only `wanted` tracks are scored. Nothing after `until` is trained on, and nothing before it is scored."""
    if name not in SPLITS:
        raise unknown_name("split", name, SPLITS)
    has_effect = name in ("drifter", "per-drifter") or (name == "time" and until is None)
    share = checked_share(share, has_effect, 0.8 if name == "per-drifter" else 0.7)
    line, count = Timeline(fixes), len(fixes)

    if name == "per-drifter":
        if until is not None:
            raise SeadriftError("The per-drifter split cuts each track at its own time; leave out --train-until.")
        cuts = np.where(np.isfinite(line.first), line.first, 0) + share * np.maximum(line.last - line.first, 0)
        return Split(name, f"trained on the first {share:.0%} of each track", cuts, [Fold(cuts, wanted)])
    if name == "time" and until is None:
        until = float(np.quantile(line.seconds, share)) // min(every, DAY) * min(every, DAY)
    start = np.full(count, -np.inf if until is None else until)
    end = np.inf if until is None else until
    when = "" if until is None else f" up to {clock(from_seconds(until))} UTC"
    if name == "time":
        return Split(name, f"trained{when}", start, [Fold(start, wanted)])
    if name == "none":
        return Split(name, "no training", start, [Fold(np.full(count, -np.inf), wanted)])

    present = np.isfinite(line.first)
    if present.sum() < 2:
        raise SeadriftError(f"The {name} split needs two drifters or more, and there is one; split by time.")
    if name == "leave-one-out":
        held_out = [np.arange(count) == track for track in np.flatnonzero(wanted & present)]
        description = f"each drifter left out of training{when} in turn"
    else:
        number = int(np.clip(round((1 - share) * present.sum()), 1, present.sum() - 1))
        drawn = np.random.default_rng(seed).permutation(np.flatnonzero(wanted & present))[:number]
        held_out = [np.isin(np.arange(count), drawn)]
        description = f"trained on {present.sum() - len(drawn):,} other drifters{when}"
    return Split(name, description, start, [Fold(np.where(each, -np.inf, end), each) for each in held_out])

"""Running one model over the cases, an issue time at a time, so that it cannot see what follows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Texts, Vectors
from seadrift.errors import SeadriftError
from seadrift.evaluate.tracks.feed import Feed
from seadrift.evaluate.tracks.protocol import Protocol
from seadrift.evaluate.tracks.trials import Trials
from seadrift.forecasting.batch import Batch
from seadrift.forecasting.cases import Cases, Outlook
from seadrift.forecasting.issuing import issue
from seadrift.geo import displacement, move
from seadrift.progress import progress
from seadrift.times import from_seconds

Forecaster = Callable[[Cases], Outlook]

_MOST_RETRIES = 20  # when this many cases fail alone before any succeeds, the fault is not in the cases


@dataclass(frozen=True)
class Answers(Batch):
    lon: Floats
    """(n, leads)"""
    lat: Floats
    radii: Floats
    """(n, leads, 2) metres, like `stretch` as in `Motion`. NaN if the protocol gives no regions."""
    stretch: Vectors
    status: Texts
    """(n,): at the last lead that is scored, or why there is no forecast."""
    failed: Bools
    forced: Bools

    @classmethod
    def staying(cls, lon: Floats, lat: Floats, leads: int, why: str) -> Self:
        """How a failure is scored: certain that the drifter stays where it was."""
        shape = len(lon), leads
        lon, lat = (np.repeat(each[:, None], leads, axis=1) for each in (lon, lat))
        status, failed = np.full(len(lon), why, object), np.ones(len(lon), bool)
        return cls(lon, lat, np.zeros((*shape, 2)), np.zeros(shape, complex), status, failed, ~failed)


def reason(error: Exception) -> str:
    return str(error) if isinstance(error, SeadriftError) else f"{type(error).__name__}: {error}"


def replay(model: Forecaster, label: str, feed: Feed, trials: Trials, protocol: Protocol) -> Answers:
    if protocol.fed:
        return _fed(model, label, feed, trials, protocol)
    answers = Answers.staying(trials.last_lon, trials.last_lat, len(protocol.leads), "")
    _run(model, label, feed, protocol, trials.track, trials.issued, trials.reach, answers)
    return answers


def _fed(model: Forecaster, label: str, feed: Feed, trials: Trials, protocol: Protocol) -> Answers:
    """Issue a forecast of one step at every step, and add them up."""
    starts = protocol.leads[:-1]
    needed = np.arange(len(starts)) < trials.reach[:, None]
    keys = trials.track[:, None] + 1j * np.round(trials.issued[:, None] + starts, 3)
    keys, which = np.unique(keys[needed], return_inverse=True)
    steps = Answers.staying(np.zeros(len(keys)), np.zeros(len(keys)), 2, "")
    _run(model, label, feed, protocol, keys.real.astype(int), keys.imag, np.ones(len(keys), int), steps)

    step = np.zeros(needed.shape, int)
    step[needed] = which
    moved = displacement(steps.lon[:, 0], steps.lat[:, 0], steps.lon[:, 1], steps.lat[:, 1])[step] * needed
    lon, lat = trials.lon.copy(), trials.lat.copy()
    for k in range(len(starts)):
        lon[:, k + 1], lat[:, k + 1] = move(lon[:, k], lat[:, k], moved[:, k])
    failures = steps.failed[step] & needed
    answers = Answers.staying(trials.last_lon, trials.last_lat, lon.shape[1], "")
    done = ~failures.any(axis=1)
    answers.lon[done], answers.lat[done], answers.failed[done], answers.radii[:] = lon[done], lat[done], False, np.nan
    answers.status[:] = steps.status[step[np.arange(len(step)), failures.argmax(axis=1)]]
    answers.forced[:] = (steps.forced[step] & needed).any(axis=1)
    return answers


def _run(
    model: Forecaster,
    label: str,
    feed: Feed,
    protocol: Protocol,
    track: Ints,
    issued: Floats,
    reach: Ints,
    answers: Answers,
) -> None:
    """Fill in the answers, leaving those that fail as they are. `reach` is the last lead of each that is scored."""
    order = np.argsort(issued, kind="stable")
    moments, starts = np.unique(issued[order], return_index=True)
    with progress(f"Scoring {label}", len(track)) as advance:
        for moment, chosen in zip(moments, np.split(order, starts[1:]), strict=True):
            count = reach[chosen].max() + 1 if protocol.whole_tracks or protocol.fed else None
            leads, ids = protocol.leads[:count], feed.tracks.ids[track[chosen]]
            known, guard = feed.at(moment, track[chosen], leads[-1]), _Guard(model, set(ids))
            advance(len(chosen))
            try:
                made = issue(guard, known, feed.forcing, protocol.object, from_seconds(moment), leads)
            except SeadriftError as error:
                answers.status[chosen] = str(error)
                continue
            why, place = {**made.skipped, **guard.failures}, {name: k for k, name in enumerate(made.ids)}
            done = np.array([name in place and name not in why for name in ids])
            answers.status[chosen[~done]] = [why.get(name, "it has no recent fix") for name in ids[~done]]
            rows, at = [place[name] for name in ids[done]], (chosen[done], slice(len(leads)))
            answers.lon[at], answers.lat[at] = made.lon[rows], made.lat[rows]
            answers.radii[at] = 1000 * np.stack([made.radius50_km[rows], made.radius90_km[rows]], axis=-1)
            answers.stretch[at] = np.log(made.elongation[rows]) * np.exp(2j * np.radians(90 - made.bearing[rows]))
            answers.status[at[0]], answers.failed[at[0]] = made.status[rows, reach[at[0]]], False
            answers.forced[at[0]] = [name in guard.forced for name in ids[done]]


class _Guard:
    """Runs the model on the wanted drifters only, and keeps one drifter's failure from being everyone's."""

    def __init__(self, model: Forecaster, wanted: set[str]) -> None:
        self._model, self._wanted = model, wanted
        self.failures: dict[str, str] = {}
        self.forced: set[str] = set()

    def __call__(self, cases: Cases) -> Outlook:
        ids = cases.fixes.ids[cases.track]
        still = Answers.staying(cases.history.lon, cases.history.lat, len(cases.leads), "")
        outlook = Outlook(
            still.lon, still.lat, still.radii, still.stretch, np.full(still.lon.shape, "", object), still.forced
        )
        wanted = np.flatnonzero([name in self._wanted for name in ids])
        if len(wanted) and (fault := self._attempt(cases, wanted, outlook)):
            self.failures = dict.fromkeys(ids[wanted], fault)
            for tried, case in enumerate(wanted if len(wanted) > 1 else ()):
                if tried == _MOST_RETRIES and len(self.failures) == len(wanted):
                    break
                if fault := self._attempt(cases, np.array([case]), outlook):
                    self.failures[ids[case]] = fault
                else:
                    del self.failures[ids[case]]
        self.forced = set(ids[outlook.forced])
        return outlook

    def _attempt(self, cases: Cases, chosen: Ints, outlook: Outlook) -> str:
        """Why it failed, if it did."""
        try:
            made = self._model(cases.only(chosen))
            if not all(np.isfinite(part).all() for part in (made.lon, made.lat, made.radii, made.stretch)):
                return "Its forecast holds values that are not numbers."
            outlook[chosen] = made
        except Exception as error:  # a user's model may raise anything
            return reason(error)
        return ""

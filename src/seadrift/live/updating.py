"""Updating the model: a candidate learns from recent weeks, and takes over only if it is no worse on the days since."""

import sqlite3
from contextlib import suppress

import numpy as np

from seadrift.api.objects import load_object
from seadrift.api.screen import screen
from seadrift.api.train import train
from seadrift.arrays import Bools, Floats
from seadrift.errors import SeadriftError
from seadrift.evaluate.tracks.energy import energy_score
from seadrift.evaluate.tracks.replay import reason
from seadrift.evaluate.tracks.truth import find_truth
from seadrift.fields import Forcing
from seadrift.forecasting.hindsight import Hindsight
from seadrift.forecasting.issuing import issue
from seadrift.geo import displacement
from seadrift.live import models
from seadrift.live.config import WINDOW
from seadrift.live.cycle import Cycle
from seadrift.live.fixes import recent_fixes
from seadrift.live.fleet import FAULTS, NOT_AFLOAT
from seadrift.live.forcing import take_in_forcing
from seadrift.live.scoring import scorable, scored_leads
from seadrift.registry import Model, drifter_key
from seadrift.times import HOUR, from_seconds, moment, to_seconds
from seadrift.tracks import Tracks

LEAST_POSITIONS = 20
_BETWEEN_TRIALS = 12 * HOUR


def update_is_due(cycle: Cycle) -> bool:
    last = cycle.store.value("SELECT max(time) FROM updates")
    waited = last is None or cycle.now - last >= cycle.config.update_every
    return cycle.config.online and waited and cycle.store.mark("forecast") is not None


def update_model(cycle: Cycle) -> None:
    try:
        taken, text = _decide(cycle)
    except sqlite3.Error:
        raise
    except Exception as error:  # other people's models may raise anything
        taken, text = False, f"Kept the model, with no candidate: {reason(error)}"
    cycle.store.run("INSERT INTO updates VALUES (?, ?, ?)", (cycle.now, taken, text))
    cycle.say("model", text)


def _decide(cycle: Cycle) -> tuple[bool, str]:
    config, (version, old) = cycle.config, models.in_use(cycle)
    start, cut = models.configured(config), cycle.now - config.held_out
    if not len((fixes := recent_fixes(cycle, config.oldest)).time):
        raise SeadriftError("There are no recent fixes.")
    screened = screen(fixes, causal=True)
    fixes, afloat = screened.cleaned(FAULTS), screened.cleaned(NOT_AFLOAT)
    seconds = to_seconds(fixes.time)
    lessons = fixes.where((seconds <= cut) & (seconds > cut - config.learn_from))
    unseen = _unseen(old, fixes, cut) & _unseen(start, fixes, cut)
    if not len(lessons.time) or not len(afloat.time):
        raise SeadriftError(f"There is no drift to learn from before {moment(cut)}.")
    if not unseen.any():
        raise SeadriftError(f"It has already learned from these drifters after {moment(cut)}, so nothing is held out.")

    # Each candidate starts from the config's model, so no day is learned twice and the model does not grow.
    forcing = take_in_forcing(cycle, fixes)
    if any(f.time is not None and to_seconds(f.time[0]) >= cut for f in forcing.fields.values()):
        forcing = Forcing()  # it began too lately to learn from
    file = models.to_bytes(cycle, train(lessons, forcing, model=start))
    truth = find_truth(afloat)
    before, after = (
        _trial(cycle, each, fixes, forcing, truth, unseen) for each in (old, models.from_bytes(cycle, file))
    )
    scored = np.isfinite(before).all(axis=1)
    if scored.sum() < LEAST_POSITIONS:
        return (
            False,
            f"Kept version {version}: only {scored.sum()} held-out positions, of the {LEAST_POSITIONS} needed.",
        )
    (old_error, old_energy), (error, energy) = before[scored].mean(axis=0), after[scored].mean(axis=0)
    figures = (
        f"on {scored.sum():,} held-out positions since {moment(cut)}, the candidate's error is {error:.2f} km against "
        f"{old_error:.2f}, and its energy score {energy:.2f} km against {old_energy:.2f}."
    )
    if np.array_equal(before, after, equal_nan=True):
        return False, f"Kept version {version}: the candidate's forecasts are the same."
    if not (error <= old_error and energy <= old_energy):  # nor is one that gave no number
        return False, f"Kept version {version}: {figures}"
    return True, f"Took version {models.replace_model(cycle, file)} in place of {version}: {figures}"


def _unseen(model: Model, fixes: Tracks, cut: float) -> Bools:
    """For each drifter, whether the model has learned nothing of it after `cut`."""
    seen, held_from = model.seen, moment(cut)
    return np.array([seen.get(drifter_key(name), [""])[-1] <= held_from for name in fixes.ids], bool)


def _trial(cycle: Cycle, model: Model, fixes: Tracks, forcing: Forcing, truth: Hindsight, unseen: Bools) -> Floats:
    """(positions, 2): the error and the energy score, in km, of forecasts from the held-out days. NaN if unscored."""
    config, leads = cycle.config, scored_leads(cycle.config.hours) * HOUR
    moments = np.arange(cycle.now - config.held_out, cycle.now - leads[0], _BETWEEN_TRIALS)
    scores = np.full((len(moments), len(fixes), len(leads), 2), np.nan)
    for k, at in enumerate(moments):
        known = fixes.where(to_seconds(fixes.time) > at - WINDOW)
        with suppress(SeadriftError):  # a moment that the tracks or the grids do not cover
            thing = load_object(config.object)
            made = issue(model.forecaster.forecast, known, forcing, thing, from_seconds(at), np.append(0, leads))
            track = np.flatnonzero(np.isin(fixes.ids, made.ids))
            places = truth.places(track, np.tile(at + leads, (len(track), 1)), leads)
            miss = displacement(made.lon[:, 1:], made.lat[:, 1:], *places) / 1000
            miss[~(scorable(made) & unseen[track])] = np.nan
            radii = np.stack([made.radius50_km, made.radius90_km], axis=-1)[:, 1:]
            stretch = (np.log(made.elongation) * np.exp(2j * np.radians(90 - made.bearing)))[:, 1:]
            energy = energy_score(miss.ravel(), radii.reshape(-1, 2), stretch.ravel()).reshape(miss.shape)
            scores[k, track] = np.stack([np.abs(miss), energy], axis=-1)
    return scores.reshape(-1, 2)

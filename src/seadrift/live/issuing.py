"""Issuing a forecast of the fleet, and putting its files where the user looks."""

import os
from dataclasses import replace

import numpy as np

from seadrift.api.forecast import forecast
from seadrift.fields import Forcing
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.live.cycle import Cycle
from seadrift.live.models import in_use
from seadrift.live.scoring import keep_for_scoring
from seadrift.registry import Model
from seadrift.results.forecast import Forecast
from seadrift.times import from_seconds
from seadrift.tracks import Tracks
from seadrift.wording import counted


def issue_forecast(cycle: Cycle, fixes: Tracks, forcing: Forcing) -> Forecast:
    version, model = in_use(cycle)
    made = None
    with cycle.attempt("forecast with forcing"):
        made = _forecast(cycle, fixes, forcing, model) if forcing.fields else None
    made = made or _forecast(cycle, fixes, Forcing(), model)

    keep_for_scoring(cycle, made, _forecast(cycle, replace(fixes, columns={}), Forcing(), "persistence"), version)
    cycle.store.set_mark("forecast", cycle.now)
    used = " and ".join(OPTION_OF_ROLE[role] for role in forcing.fields) if made.hindcast else ""
    cycle.say(
        "forecast",
        f"{counted(len(made.ids), 'drifter')}, {cycle.config.hours:g} h ahead, by {model.name} version {version}, "
        f"from {used or 'the tracks alone'}.",
    )
    return made if cycle.replayed else _without_hindcast_stamp(made)


def publish(cycle: Cycle, made: Forecast) -> None:
    """Each file is finished among the drafts, so it is whole or the older one stays, and a kill leaves no litter."""
    for draft in made.save(*(cycle.drafts / name for name in cycle.config.forecast_files)):
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(cycle.config.output / draft.name)


def _without_hindcast_stamp(made: Forecast) -> Forecast:
    """Forcing that is in hand on the real clock can only be a forecast of the hours ahead."""
    status = np.strings.replace(made.status.astype(str), "; hindcast", "").astype(object)
    return replace(made, hindcast=False, status=status)


def _forecast(cycle: Cycle, fixes: Tracks, forcing: Forcing, model: Model | str) -> Forecast:
    config = cycle.config
    return forecast(fixes, forcing, model=model, object=config.object, at=from_seconds(cycle.now), hours=config.hours)

"""Taking in forcing. Whatever is damaged, unfinished or out of reach is left out, and the rest is used."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io import cf
from seadrift.io.forcing import read_forcing
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.io.storage.finding import format_of
from seadrift.io.storage.store import open_store
from seadrift.live.cycle import Cycle
from seadrift.live.folders import Arrival, arrivals, remember
from seadrift.live.store import Store
from seadrift.times import from_seconds, to_seconds
from seadrift.tracks import Tracks


def take_in_forcing(cycle: Cycle, fixes: Tracks) -> Forcing:
    config, forcing = cycle.config, Forcing()
    usable: dict[str, list[Path]] = {}
    for role in "currents", "wind", "waves":
        with cycle.attempt(role):
            paths = _files(cycle, role)
        with cycle.attempt(f"{role} grid"):
            if role not in config.grids or cycle.troubled(role):
                continue
            if not paths:
                raise SeadriftError("No file of it is recent and whole, so forecasts do without; supply newer ones.")
            more = usable | {role: paths}
            forcing = read_forcing(
                more.get("currents"), more.get("wind"), more.get("waves"), variables=config.variables
            )
            usable = more
    with cycle.attempt("fetched forcing"):
        if config.fetched is not None:
            from seadrift.api.fetch_forcing import fetch_forcing

            at = from_seconds(cycle.now)
            forcing = fetch_forcing(fixes, forcing, at=at, hours=config.hours, sources=config.fetched)
    return forcing


def still_running(cycle: Cycle, forcing: Forcing) -> Forcing:
    """Without the grids that end before now."""
    with cycle.attempt("old forcing"):
        ended = {
            role: field
            for role, field in forcing.fields.items()
            if field.time is not None and to_seconds(field.time[-1]) <= cycle.now
        }
        forcing = replace(forcing, **dict.fromkeys(ended))  # type: ignore[arg-type]
        if ended:
            spans = " and ".join(f"{OPTION_OF_ROLE[role]} ({field.coverage})" for role, field in ended.items())
            raise SeadriftError(f"Forecasts do without the {spans}, which ended before now; supply newer files.")
    return forcing


def whole_files(store: Store, role: str, since: float) -> set[str]:
    """Those that have been found sound, and reach that time. Their names are relative to the config."""
    return {name for (name,) in store.run("SELECT path FROM files WHERE role = ? AND ends >= ?", (role, since))}


def _files(cycle: Cycle, role: str) -> list[Path]:
    """Each is opened alone when it arrives, and never again once its times are too old to matter."""
    config = cycle.config
    files = arrivals(cycle, role, config.grids.get(role, ()), config.variables.get(role))
    for file in files:
        if file.settled and not file.read:
            ends = None
            with cycle.attempt(file.name), suppress(FileNotFoundError):
                ends = _last_time(file, config.variables.get(role))
            remember(cycle, role, file, not cycle.troubled(file.name), ends)
    recent = whole_files(cycle.store, role, cycle.now - config.oldest)
    return sorted(file.path for file in files if file.settled and file.name in recent)


def _last_time(file: Arrival, variables: tuple[str, ...] | None) -> float | None:
    """Infinite if it does not say. None for a file of notes."""
    if not format_of(file.path) and file.path.suffix.lower() in (".txt", ".md", ".log", ".idx", ".md5", ".json"):
        return None
    dataset = open_store(file.path, variables).dataset
    with dataset:
        for name in cf.clocks(dataset)[:1]:
            with suppress(SeadriftError):  # the reader may yet know what to make of it
                return float(np.nanmax(to_seconds(cf.read_times(dataset.variables[name], file.name))))
    return np.inf

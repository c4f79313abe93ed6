"""The end of a step: each particle takes its new position, unless it has met the coast or run out of data."""

import math
from typing import NamedTuple

import numpy as np

from seadrift.engine.kernels.block import SLOTS, UNFINISHED, Clock, Roles, moved_by
from seadrift.engine.kernels.compiled import LANES, Record, list_flagged, routine, scalar
from seadrift.engine.kernels.earth import POLAR_LATITUDE, wrapped
from seadrift.engine.kernels.layout import DRY, OFF_GRID, UNREAD
from seadrift.engine.kernels.noise import lots, uniform
from seadrift.engine.kernels.shore import BEACH, NONE, Rasters, meet_coast
from seadrift.engine.particles import Status

_BEACHED, _OUTSIDE, _NO_DATA = Status.BEACHED.value, Status.OUTSIDE.value, Status.NO_DATA.value
_LONGEST_STEP = 1e3  # degrees
_STRANDING = 1  # the purpose of its lots


class Shore(NamedTuple):
    rasters: Rasters
    rule: int
    """For a particle that does not strand."""
    chance: float
    every: float
    half_life: float
    """These three are as in `Beaching`."""


@routine
def end_step(shore: Shore, clock: Clock, roles: Roles, block: Record, terms: Record) -> None:
    """Leaves in `seconds` how long each lane moved for."""
    coastal = shore.rule != NONE
    for lane in range(LANES):
        lon, lat = block.lon[lane] + block.east[lane], block.lat[lane] + block.north[lane]
        clear = (block.clear_west[lane] < lon) & (lon < block.clear_east[lane])
        clear &= (block.clear_south[lane] < lat) & (lat < block.clear_north[lane])
        trouble = _is_lost(lon, 0.0) | (not abs(lat) <= 90.0)
        block.flagged[lane] = (block.span[lane] != 0) & (trouble | (coastal & (not clear)))
        block.end_lon[lane], block.end_lat[lane] = lon, lat
    for k in range(list_flagged(block.flagged, block.eventful)):
        _settle(shore, clock, roles, block, terms, block.eventful[k])
    for lane in range(LANES):
        block.lon[lane], block.lat[lane] = wrapped(block.end_lon[lane], -180.0), block.end_lat[lane]


@scalar
def _settle(shore: Shore, clock: Clock, roles: Roles, block: Record, terms: Record, lane: int) -> None:
    """Decide what becomes of a lane that is lost, or may have met the coast."""
    lost, off_grid, dry = _is_lost(block.end_lon[lane], block.end_lat[lane]), abs(block.end_lat[lane]) > 90, False
    for slot in range(SLOTS if lost else 0):
        gap, terms[slot].gap[lane] = terms[slot].gap[lane], 0
        off_grid |= gap & OFF_GRID != 0
        dry |= gap & DRY != 0 and roles[slot] == 0
        block.lacks[lane] |= (gap & UNREAD != 0) << slot
    if block.lacks[lane]:
        block.status[lane] = UNFINISHED
        return
    if lost:
        _hold_course(block, lane)
    met, strands = np.inf, False
    began, span = clock.direction * (block.time[lane] - clock.start), abs(block.span[lane])
    due, lot = block.next_trial[lane] < began + span, lots(block.stream[lane], _STRANDING, int(block.trials[lane]))
    if shore.rule != NONE:
        strands = due and uniform(lot, 0) < shore.chance
        heeded = 2 + (roles[0] == 0 and moved_by(terms[0], lane))
        met = meet_coast(shore.rasters, heeded, BEACH if strands else shore.rule, block, lane)
        if dry and met > 1:  # the model's own shore, beyond all that can be estimated, or a flat that has dried
            met, block.end_lon[lane], block.end_lat[lane] = 0.0, block.lon[lane], block.lat[lane]
            block.clear_west[lane] = np.inf
    if met <= 1 and (strands or not off_grid):
        trial = max(began + met * span, block.next_trial[lane])
        if due and shore.chance:
            block.trials[lane], block.next_trial[lane] = block.trials[lane] + 1, trial + shore.every
        if strands:
            _strand(shore, clock, block, lane, trial, uniform(lot, 1))
            block.seconds[lane] = trial - began
        else:
            block.at_coast[lane] = 1
    elif lost or off_grid:
        block.status[lane], block.stopped[lane] = _OUTSIDE if off_grid else _NO_DATA, block.time[lane]
        block.end_lon[lane], block.end_lat[lane], block.seconds[lane] = block.lon[lane], block.lat[lane], 0


@scalar
def _strand(shore: Shore, clock: Clock, block: Record, lane: int, when: float, luck: float) -> None:
    """One that will float off stays live, and waits as if for its release."""
    block.stopped[lane] = clock.start + clock.direction * when
    if shore.half_life == math.inf:
        block.status[lane] = _BEACHED
    else:
        block.delay[lane] = when - shore.half_life * math.log2(luck)
        block.next_trial[lane] = block.delay[lane] + shore.every


@scalar
def _hold_course(block: Record, lane: int) -> None:
    """Aim a lost lane's step through the place where it found no velocity, as that may be land."""
    block.end_lon[lane], block.end_lat[lane] = block.lon[lane], block.lat[lane]
    for stage in range(0 if abs(block.lat[lane]) > POLAR_LATITUDE else 4):
        east, north = block.span[lane] * block.rates[stage, 0, lane], block.span[lane] * block.rates[stage, 1, lane]
        if _is_lost(east, north):
            return
        block.end_lon[lane], block.end_lat[lane] = block.lon[lane] + east, block.lat[lane] + north


@scalar
def _is_lost(east: float, north: float) -> bool:
    """Whether a stage on the way to this offset found no velocity."""
    return not abs(east) + abs(north) < _LONGEST_STEP

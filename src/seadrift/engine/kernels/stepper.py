"""The one stepper: classical Runge–Kutta on the sum of every term, with positions in float64."""

from typing import NamedTuple

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.kernels.acting import act, load_rows
from seadrift.engine.kernels.block import SLOTS, Clock, Roles, State, load_block, moved_by, store_block
from seadrift.engine.kernels.compiled import LANES, Record, kernel, routine, scalar
from seadrift.engine.kernels.earth import POLAR_LATITUDE, degrees_a_second, polar_offset, polar_rates
from seadrift.engine.kernels.fates import Shore, end_step
from seadrift.engine.kernels.interpolation import add_velocity, anchor, blend, hand_on, time_position
from seadrift.engine.kernels.layout import Window
from seadrift.engine.kernels.mesh import recall_cells
from seadrift.engine.kernels.noise import Turbulence, add_noise
from seadrift.engine.kernels.references import by_reference
from seadrift.engine.particles import Status

_BEACHED = Status.BEACHED.value
_REACH = (0.0, 0.5, 0.5, 1.0)  # the share of the step at each stage
_ZERO, _SIXTH, _THIRD, _LEAST_COLATITUDE = map(np.float32, (0, 1 / 6, 1 / 3, 1e-9))


class Sea(NamedTuple):
    windows: tuple[Window, ...]
    """One for each slot."""
    roles: Roles
    shore: Shore
    noise: Turbulence
    behaviour: int
    """Its address, or 0."""


@kernel
def advance(
    state: State,
    sea: Sea,
    clock: Clock,
    first: int,
    last: int,
    chosen: Ints,
    outputs: Ints,
    trail: State,
    blocks: Record,
    terms: Record,
    rows: Floats,
) -> None:
    """Take the `chosen` particles through steps `first` to `last - 1`, and note them in the `trail` on
    reaching each step in `outputs`. `blocks, terms, rows` are scratch space."""
    sea = by_reference(sea)
    block, tallied = blocks[0], len(state.tallies) > 0
    for offset in range(0, len(chosen), LANES):
        particles = chosen[offset : offset + LANES]
        moving = load_block(state, sea.noise, sea.roles, particles, block, terms)
        load_rows(state, particles, rows)
        if len(state.cell):
            recall_cells(sea.windows[0].mesh, state.cell, particles, terms[0], block)
        output = 0
        while output < len(outputs) and outputs[output] <= first:
            output += 1
        for step in range(first, last):
            since, until = step * clock.step, min((step + 1) * clock.step, clock.duration)
            time, span = clock.start + clock.direction * since, clock.direction * (until - since)
            polar, late = _begin_step(clock, since, until, block)
            _set_steady_velocity(state, sea.noise, (step, span, late), particles, block)
            for stage in range(4):
                missing = 0
                for slot in range(SLOTS):
                    behind = slot > 0 and sea.roles[slot - 1] == sea.roles[slot]
                    if moving >> slot & 1 and (stage == 0 or missing or not behind):
                        when = stage, time, span, late
                        missing = _add_field(sea.windows[slot], sea.roles, slot, terms, block, when, missing, tallied)
                if sea.behaviour and stage == 0:
                    act(sea.behaviour, clock, step, block, rows)
                _take_stage(block, stage, polar)
            end_step(sea.shore, clock, sea.roles, block, terms)
            if tallied:
                _tally(block)
            if output < len(outputs) and outputs[output] == step + 1:
                store_block(trail, output * len(state.lon), particles, block, rows)
                output += 1
        store_block(state, 0, particles, block, rows)
        for lane in range(len(particles) if len(state.cell) else 0):
            state.cell[particles[lane]] = terms[0].held_cell[lane]


@routine
def _begin_step(clock: Clock, since: float, until: float, block: Record) -> tuple[bool, bool]:
    """Set each lane's share of the step. Returns whether any is near a pole, and whether any joins late."""
    polar = late = 0
    for lane in range(LANES):
        begins = max(since, block.delay[lane])
        span = clock.direction * max(until - begins, 0.0)
        block.seconds[lane] = block.span[lane] = span if block.status[lane] < _BEACHED else 0.0
        block.time[lane] = clock.start + clock.direction * begins
        block.colatitude[lane], block.pole[lane] = 90.0 - abs(block.lat[lane]), np.copysign(1.0, block.lat[lane])
        polar += abs(block.lat[lane]) > POLAR_LATITUDE
        late += (begins > since) & (begins < until)
    for lane in range(LANES):
        block.east[lane] = block.north[lane] = block.steady_u[lane] = block.steady_v[lane] = _ZERO
        block.at_coast[lane] = 0
    return polar > 0, late > 0


@scalar
def _set_steady_velocity(
    state: State, noise: Turbulence, when: tuple[int, float, bool], particles: Ints, block: Record
) -> None:
    """The terms that are the same at every stage, from which the first stage's sum starts."""
    step, span, late = when
    for lane in range(len(particles) if state.carried.size else 0):
        carried = state.carried[particles[lane], step]
        block.steady_u[lane], block.steady_v[lane] = carried.real, carried.imag
    if noise.diffusivity:
        add_noise(noise, block, step, span, late)
    for lane in range(LANES):
        block.u[lane], block.v[lane] = block.steady_u[lane], block.steady_v[lane]


@routine
def _add_field(
    window: Window,
    roles: Roles,
    slot: int,
    terms: Record,
    block: Record,
    when: tuple[int, float, float, bool],
    handed_on: int,
    tallied: bool,
) -> int:
    """Add one field's term at a stage, and return how many lanes it has no value for.

    A field behind another serves only the lanes that were `handed_on`.
    """
    (stage, time, span, late), cells, following = when, terms[slot], min(slot + 1, SLOTS - 1)
    behind = slot > 0 and roles[slot - 1] == roles[slot]
    if stage == 0:
        anchor(window, cells, block)
        for lane in range(0 if behind else LANES):
            cells.used[lane] = (block.seconds[lane] != _ZERO) & moved_by(cells, lane)
    if behind and not handed_on:
        return 0
    _set_time(window, cells, block, _REACH[stage], time, span, late)
    missing = add_velocity(window, cells, block)
    if tallied and stage == 1 and roles[slot] == 0:
        _share_out(cells, block, window.gaps.holes, behind)
    if missing:
        hand_on(cells, terms[following], following > slot and roles[following] == roles[slot], block, missing)
    return missing


@scalar
def _set_time(window: Window, cells: Record, block: Record, reach: float, time: float, span: float, late: bool) -> None:
    """Find in the window the stage that is `reach` of the way through the step from `time`, which lasts `span`."""
    when = time_position(window, time + reach * span)
    for lane in range(LANES):
        cells.slice[lane], cells.later[lane] = when
    for lane in range(LANES if late else 0):
        if 0 < abs(block.span[lane]) < abs(span):
            cells.slice[lane], cells.later[lane] = time_position(window, block.time[lane] + reach * block.span[lane])


@routine
def _share_out(cells: Record, block: Record, holes: bool, behind: bool) -> None:
    """Note how much of each lane's current is estimated, and whether it comes from a field behind the first."""
    for lane in range(LANES):
        if cells.used[lane] and not np.isnan(blend(cells, lane, 0)):
            block.bridged_share[lane], block.coarse_share[lane] = blend(cells, lane, 2) if holes else _ZERO, behind


@routine
def _tally(block: Record) -> None:
    for lane in range(LANES):
        block.bridged[lane] += abs(block.seconds[lane]) * min(max(block.bridged_share[lane], _ZERO), 1)
        block.coarse[lane] += abs(block.seconds[lane]) * block.coarse_share[lane]
        block.bridged_share[lane] = block.coarse_share[lane] = _ZERO


@routine
def _take_stage(block: Record, stage: int, polar: bool) -> None:
    """Count the velocity `u, v` toward the step, and move `east, north` on to the next stage, or to the step's end."""
    x, y = block.rates[stage, 0], block.rates[stage, 1]
    for lane in range(LANES):
        x[lane], y[lane] = degrees_a_second(block.u[lane], block.v[lane], _stage_colatitude(block, lane))
    for lane in range(LANES if polar else 0):
        if abs(block.lat[lane]) > POLAR_LATITUDE:
            outward, colatitude = -block.pole[lane] * y[lane], _stage_colatitude(block, lane)
            x[lane], y[lane] = polar_rates(x[lane], outward, block.east[lane], colatitude)
    if stage < 3:
        reach = np.float32(_REACH[stage + 1])
        for lane in range(LANES):
            seconds = reach * block.seconds[lane]
            block.east[lane], block.north[lane] = seconds * x[lane], seconds * y[lane]
            block.u[lane], block.v[lane] = block.steady_u[lane], block.steady_v[lane]
    else:
        for lane in range(LANES):
            block.east[lane], block.north[lane] = _whole_step(block, lane, 0), _whole_step(block, lane, 1)
    for lane in range(LANES if polar else 0):
        if abs(block.lat[lane]) > POLAR_LATITUDE:
            east, outward = polar_offset(np.float64(block.colatitude[lane]), block.east[lane], block.north[lane])
            block.east[lane], block.north[lane] = east, -block.pole[lane] * outward


@scalar
def _stage_colatitude(block: Record, lane: int) -> np.float32:
    return max(block.colatitude[lane] - block.pole[lane] * block.north[lane], _LEAST_COLATITUDE)


@scalar
def _whole_step(block: Record, lane: int, axis: int) -> np.float32:
    k, seconds = block.rates, block.seconds[lane]
    mean = _SIXTH * (k[0, axis, lane] + k[3, axis, lane]) + _THIRD * (k[1, axis, lane] + k[2, axis, lane])
    return seconds * mean if seconds else _ZERO

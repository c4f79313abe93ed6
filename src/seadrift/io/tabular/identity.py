"""Which drifter each row of a table belongs to."""

import numpy as np
import pandas as pd

from seadrift.arrays import Bools, Floats, Texts, Times
from seadrift.errors import SeadriftError
from seadrift.geo import SHORTEST_DEGREE, wrap_lon
from seadrift.io.tabular import cells, names
from seadrift.io.tabular.columns import read_ids
from seadrift.io.tabular.table import Table
from seadrift.times import DAY, to_seconds

_FASTEST_DRIFT = 3.0
"""In m/s."""
_POSITION_NOISE = 500.0
"""In metres."""
_FEWEST_MESSAGES = 5


def identify(table: Table, time: Times, lon: Floats, lat: Floats) -> Texts | None:
    """The id of each row, or None if the table is one track."""
    chosen = table.options.get("id")
    candidates = [heading for group in names.ranked(table.spare, "id") for heading in group]
    if chosen is not None:
        candidates = [heading] if (heading := table.find("id")) else []
    distinct = {heading: cells.Distinct.of(table.frame[heading]) for heading in candidates}
    candidates = [heading for heading in candidates if any(distinct[heading].cells)]
    fixes = pd.DataFrame({"time": to_seconds(time), "lon": lon, "lat": lat}, copy=False)
    if chosen is None and candidates and _numbers_messages(table, candidates, distinct, fixes):
        heading = candidates.pop(0)
        if not candidates:
            table.notes.append(
                f"{table.owner(heading)} differs in every row, and the rows make one track, so it is taken to number "
                f"the messages; if they are separate drifters, add --column id={heading}."
            )
    if candidates:
        table.used["id"] = candidates[:1]
        return read_ids(table, candidates[0], distinct[candidates[0]])
    if chosen is None:
        _refuse_a_mixture(table, fixes)
    return None


def _numbers_messages(
    table: Table, candidates: list[str], distinct: dict[str, cells.Distinct], fixes: pd.DataFrame
) -> bool:
    """Whether a plain `id` or `name` counts messages: it never recurs, and without it the rows join up into tracks."""
    column, ids = table.frame[candidates[0]], distinct[candidates[0]].of_row
    if not names.is_plain_id(candidates[0]):
        return False
    if ids.max() + 1 < 0.2 * len(ids) or fixes["time"].groupby(ids).nunique().max() > 1:
        return False
    owners = distinct[candidates[1]].of_row if candidates[1:] else np.zeros(len(ids), int)
    metres, seconds = _steps(fixes, owners)
    # Over a long gap, any two places join up. That matters little if the next column is plainly a device's id.
    device = candidates[1:] and {"id", "imei", "esn", "ptt"} & set(names.words(candidates[1]))
    joined = ~_jumps(metres, seconds) & (seconds > 0) & (seconds <= (np.inf if device else DAY))
    if candidates[1:]:
        return bool(joined.size and joined.mean() > 0.7)
    # With nothing else to go by, take a short or unordered list for a fleet: merging drifters is the worse mistake.
    serial = pd.Series(cells.numbers(column)).rank().corr(fixes["time"].rank()) if fixes["time"].nunique() > 1 else 0
    enough = _FEWEST_MESSAGES if abs(serial) > 0.9 else 4 * _FEWEST_MESSAGES
    return bool(joined.size + 1 >= enough and joined.mean() > 0.7)


def _refuse_a_mixture(table: Table, fixes: pd.DataFrame) -> None:
    """Refuse a table that leaps to and fro as one track, but not when split by a column whose heading is unknown."""
    metres, seconds = _steps(fixes, np.zeros(len(fixes), int))
    leaps = _jumps(metres, seconds)
    if not leaps.size or leaps.mean() < 0.2:
        return
    for heading in table.spare:
        owners = pd.factorize(cells.strings(table.frame[heading]))[0]
        within = _jumps(*_steps(fixes, owners))
        if within.size >= leaps.size / 2 and within.mean() < leaps.mean() / 4:
            raise SeadriftError(
                f"{table.name} has no id column that seadrift knows, yet seems to hold several drifters; "
                f"name it, as in --column id={heading}."
            )
    if (leaps & (seconds == 0)).mean() >= 0.2:
        raise SeadriftError(
            f"{table.name} has no ids, yet is often in two places at once; "
            "give each row its drifter's id, or read it as one track with --column id=."
        )
    table.notes.append(f"{table.name} has no id column, so it is one track, though it leaps like several.")


def _steps(fixes: pd.DataFrame, owners: np.ndarray) -> tuple[Floats, Floats]:
    """Rough metres, and seconds, between each owner's successive distinct fixes."""
    rows = fixes.assign(owner=owners).iloc[:100_000].dropna().drop_duplicates().sort_values(["owner", "time"])
    step = rows.diff()[rows["owner"].diff() == 0]
    east = wrap_lon(step["lon"]) * np.cos(np.radians(rows["lat"][step.index].to_numpy()))
    return SHORTEST_DEGREE * np.hypot(east, step["lat"].to_numpy()), step["time"].to_numpy()


def _jumps(metres: Floats, seconds: Floats) -> Bools:
    return metres > _POSITION_NOISE + _FASTEST_DRIFT * seconds

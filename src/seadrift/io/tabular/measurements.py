"""The usual names for what drifters measure. The columns that they come from are carried along as they are."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints, Times
from seadrift.errors import SeadriftError
from seadrift.io.tabular import cells, names
from seadrift.io.tabular.dates import read_dates
from seadrift.io.tabular.quality import flagged
from seadrift.io.tabular.table import Table
from seadrift.io.units import FASTEST, in_usual_units, speed_factor

_USUAL_UNITS = {"temperature": "degC", "salinity": "psu", "wave_height": "m"}
UNCERTAIN_LOSSES = np.array(["1970-01-01", "1979-01-01"], "datetime64[D]")
"""The dates of loss that the Global Drifter Program gives a drogue whose state was never known."""
_YES_OR_NO = {"1|1.0|true|t|yes|y": 1.0, "0|0.0|false|f|no|n": 0.0}
_ON_OR_LOST = {"on|attached|present|drogued|intact|ok": 1.0, "off|lost|detached|absent|undrogued|gone": 0.0}


def name_measurements(table: Table, columns: dict[str, NDArray[Any]]) -> None:
    """Add them to `columns`. One that cannot be understood stops nothing, as no run depends on it."""
    time = columns["time"]
    for name, (heading, *others) in names.measurements(table.spare).items():
        column = table.frame[heading]
        with suppress(SeadriftError):
            values = _drogue(table, heading, time) if name == "drogue" else _in_usual_units(table, heading, name)
            bad = np.isnan(values)
            bad[bad] = ~cells.blank(column[bad]) & (not _is_date_of_loss(heading))
            table.tolerate(bad, column, "impossible", f"blank in {name}", "")
            rejected = flagged(table, heading)
            for other in filter(_is_date_of_loss, others if name == "drogue" else ()):
                rejected |= np.isnan(_drogue(table, other, time))  # a state of 0 may only mean that it is uncertain
            values = np.where(rejected, np.nan, values)
            if heading == name and (bad | rejected).any():
                columns[f"{name}_in_file"] = columns[name]
            columns[name], table.used[name] = values, [heading]
    if "drogue" in columns and "drogue" not in table.used:  # its depth or its make, perhaps
        columns["drogue_in_file"] = columns.pop("drogue")


def _in_usual_units(table: Table, heading: str, name: str) -> Floats:
    values, units, owner = cells.numbers(table.frame[heading]), table.units_of(heading), table.owner(heading)
    if name not in _USUAL_UNITS:
        values *= speed_factor(units or "m/s", owner, "")
        return np.where(np.abs(values) <= FASTEST["current"], values, np.nan)
    if name == "temperature" and re.fullmatch("(?i)|k|kelvin", units):  # some archives label °C as kelvin
        units = "K" if np.sum(np.abs(values - 285) < 35) > np.sum(np.abs(values - 20) < 25) else "degC"
    return in_usual_units(name, values, units or _USUAL_UNITS[name], owner)


def _is_date_of_loss(heading: str) -> bool:
    return bool(re.search("(?i)drogue", heading) and re.search("(?i)date|time", heading))


def _drogue(table: Table, heading: str, time: Times) -> Floats:
    """1 while it is on and 0 once it is lost, from its state or from the date of its loss."""
    column = table.frame[heading]
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    words = cells.strings(pd.Series(distinct)).str.lower()
    answer, state = (
        np.select([words.isin(each.split("|")) for each in meanings], list(meanings.values()), np.nan)[codes]
        for meanings in (_YES_OR_NO, _ON_OR_LOST)
    )
    if not re.search("los[st]|(?<!on)off|undrogued", "".join(names.words(heading))):
        return np.fmax(answer, state)
    if np.isfinite(state := np.fmax(1 - answer, state)).any() and not _is_date_of_loss(heading):
        return state
    return _before_loss(table, heading, time, pd.Series(distinct), codes)


def _before_loss(table: Table, heading: str, time: Times, dates: pd.Series, date_of_row: Ints) -> Floats:
    """With no date it was never lost. Leaving that blank would tell a model which drogues will be."""
    never = cells.blank(dates) | cells.strings(dates).str.match("0000|-9{3}|-.*e\\+?3\\d").to_numpy(bool)
    lost = np.full(len(dates), np.datetime64("9999", "us"))
    if not never.all():
        label, options = table.label(heading), table.options
        lost[~never] = read_dates(
            dates[~never], label, table.owner(heading), options.get("day_first"), options.get("time_zone"), table.notes
        )
    days = (lost + np.timedelta64(12, "h")).astype("datetime64[D]")  # whatever zone they were taken to be in
    unknown = np.isnat(lost) | np.isin(days, UNCERTAIN_LOSSES)
    lost[days < UNCERTAIN_LOSSES[0]] = np.datetime64("9999", "us")  # a fill value, taken for seconds
    return np.where(unknown[date_of_row], np.nan, time < lost[date_of_row])

"""`Table`: rows as a file or a data frame gave them, and the search for their ids, times and positions."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
import pandas as pd

from seadrift.arrays import Bools
from seadrift.errors import SeadriftError
from seadrift.io.files import EmptyInput, NotTracks
from seadrift.io.tabular import cells, names
from seadrift.wording import counted

_CHOOSABLE = ("id", "time", "lon", "lat")
_TOLERATED = 0.1
"""The share of a column that may be unreadable. Beyond it, the column is more likely misunderstood than dirty."""


class TableOptions(TypedDict, total=False):
    """What a table may leave open."""

    id: str | None
    """Like `time`, `lon` and `lat`, a column's heading, or its place such as `#1`. '' makes a file one track."""
    time: str | None
    lon: str | None
    lat: str | None
    day_first: bool | None
    """Whether 01/02/2024 is in February."""
    time_zone: str | None
    """Of times that state none, like `Europe/Malta` or `+02:00`. The default is UTC."""
    sheet: str | None
    """The one to read, of a workbook. The default is every sheet that holds fixes."""


class MissingColumn(NotTracks):
    """A table with no times or no positions that seadrift can find."""


@dataclass
class Table:
    frame: pd.DataFrame
    name: str
    options: TableOptions
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    """By heading, where they are stated apart from it."""
    used: dict[str, list[str]] = field(default_factory=dict)
    """The headings behind each meaning found so far."""
    title: str = ""
    """What stands above the headings."""
    bad_flags: dict[str, list[int]] = field(default_factory=dict)
    """By heading, where a file says which of its quality flags mean bad."""

    def __post_init__(self) -> None:
        headings = [str(heading).strip() for heading in self.frame.columns]
        headings = [f"{h} ({n + 1})" if (n := headings[:k].count(h)) else h for k, h in enumerate(headings)]
        self.frame = self.frame.set_axis(headings, axis="columns")
        if not len(self.frame):
            raise EmptyInput(f"{self.name} has headings but no rows; export it again with its data.")

    def find(self, meaning: str) -> str | None:
        """The heading that the user chose for this meaning, or else the one that fits best."""
        if (chosen := self.options.get(meaning)) is not None:
            return self._spelled(str(chosen)) if chosen else None
        best, *_ = names.ranked(self.spare, meaning) or [[]]
        if best and f"{best[0]} (2)" in self.frame:
            best = [best[0], f"{best[0]} (2)"]
        if any(not self.frame[best[0]].equals(self.frame[other]) for other in best[1:]):
            remedy = f"choose one with --column {meaning}=NAME" if meaning in _CHOOSABLE else "remove or rename one"
            raise SeadriftError(f"{self.name} has several {meaning} columns ({', '.join(best)}); {remedy}.")
        return best[0] if best else None

    def keep(self, rows: Bools) -> None:
        """Drop the other rows, a column at a time so that the table is never held twice."""
        kept = {heading: self.frame.pop(heading).array[rows] for heading in list(self.frame)}
        self.frame = pd.DataFrame(kept, self.frame.index[rows], copy=False)

    def missing(self, meaning: str) -> MissingColumn:
        return MissingColumn(
            f"{self.name} has no {meaning} column {self._among}; name it with --column {meaning}=NAME."
        )

    @property
    def spare(self) -> list[str]:
        """The headings that have no meaning yet."""
        taken = {heading for headings in self.used.values() for heading in headings}
        return [heading for heading in self.frame.columns if heading not in taken]

    def units_of(self, heading: str) -> str:
        return self.units.get(heading) or names.bracketed(heading)

    def label(self, heading: str) -> str:
        """The heading, with any units that are stated apart from it."""
        return f"{heading} ({self.units[heading]})" if self.units.get(heading) else heading

    def owner(self, heading: str) -> str:
        """The column, as the subject of a message."""
        return f"{self.name}: column {heading!r}"

    def first(self, rows: Bools, column: pd.Series) -> str:
        """The first of these rows, with its value, for a message."""
        at = int(np.argmax(rows))
        value = cells.strings(column.iloc[at : at + 1]).iloc[0]
        return f"{value[:40]!r} in {self.row(rows)}"

    def row(self, rows: Bools) -> str:
        """Where the first of these rows is."""
        return f"{self.frame.index.name} {self.frame.index[np.argmax(rows)]}"

    def tolerate(self, bad: Bools, column: pd.Series, problem: str, outcome: str, remedy: str) -> None:
        """Note a few bad cells, but refuse many. One fill value counts once, however often it is repeated."""
        if not bad.any():
            return
        owner, example = self.owner(str(column.name)), self.first(bad, column)
        given = column[~cells.blank(column)]
        if bad.sum() >= len(given) or column[bad].nunique() > max(2, _TOLERATED * given.nunique()):
            raise SeadriftError(f"{owner} has {problem} values, such as {example}; {remedy}.")
        self.notes.append(f"{owner} has {counted(bad.sum(), f'{problem} value')}, {outcome} (the first is {example}).")

    @property
    def _among(self) -> str:
        return f"among {', '.join(self.frame.columns[:20])}" + (", …" if self.frame.shape[1] > 20 else "")

    def _spelled(self, chosen: str) -> str:
        headings: Collection[str] = self.frame.columns
        if found := [h for h in headings if h == chosen] or [h for h in headings if h.lower() == chosen.lower()]:
            return found[0]
        if re.fullmatch(r"#[1-9]\d*", chosen) and int(chosen[1:]) <= len(headings):
            return self.frame.columns[int(chosen[1:]) - 1]
        if with_units := re.fullmatch(r"(.*\S) *\(([^()]+)\)", chosen):
            self.units[heading := self._spelled(with_units[1])] = with_units[2]
            return heading
        raise MissingColumn(f"{self.name} has no column {chosen!r} {self._among}; choose one of those.")

"""`Screening`: the verdict on every row, which can save, convert and show itself."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from seadrift.arrays import Bools, Floats, Ints, Texts
from seadrift.errors import SeadriftError, unknown_name
from seadrift.fields import Forcing
from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.io.writers import screening_rows
from seadrift.screening import flags, summary
from seadrift.screening.detector import Verdicts
from seadrift.screening.events import find_events
from seadrift.tracks import Tracks
from seadrift.wording import counted, printable

if TYPE_CHECKING:
    from seadrift.plot.interactive.scene import Scene

_FAULTS = ("bad_fix", "duplicate", "stuck", "missing")


@dataclass(frozen=True, eq=False, repr=False)
class Screening:
    """`flag` and `score` follow the rows of `tracks`. Tables and files follow the input."""

    FORMATS: ClassVar[tuple[str, ...]] = (".csv", ".parquet", ".nc", ".geojson", ".png", ".html")
    EVENT_FORMATS: ClassVar[tuple[str, ...]] = (".csv", ".parquet", ".geojson")

    tracks: Tracks
    """Every row that was read, even one with a blank time or id."""
    place: Ints
    """Of each row in the input."""
    verdicts: Verdicts
    forcing: Forcing
    provenance: Mapping[str, Any]
    inputs: tuple[str, ...]

    @cached_property
    def flag(self) -> Texts:
        """The name of each row's flag."""
        return np.array(flags.FLAGS, object)[self.verdicts.flag]

    @property
    def score(self) -> Floats:
        """From 0 to 1; a flagged row has over 0.5."""
        return self.verdicts.score

    @cached_property
    def events(self) -> pd.DataFrame:
        """Rows `id, event, start, end, fixes, lon, lat, description`."""
        return find_events(self.tracks, self.verdicts.flag, self._reason, self.forcing)

    def cleaned(self, drop: str | Iterable[str] = _FAULTS) -> Tracks:
        """The tracks without the rows that have these flags, or that lack a time or an id."""
        return self.tracks.where(self._kept(drop) & (self._reason != flags.because("no time or id")))

    def to_pandas(self, drop: str | Iterable[str] = ()) -> pd.DataFrame:
        """The input's rows in its order, with `flag, score, qartod, reason`, less any with a flag to `drop`."""
        table = self._rows(drop)
        return table.astype(dict.fromkeys(table.select_dtypes("category"), str))

    def save(
        self,
        *paths: PathLike,
        drop: str | Iterable[str] = (),
        events: PathLike | None = None,
        timeline: PathLike | None = None,
    ) -> list[Path]:
        """Write every file or none: the rows or a map to `paths`, and the `events` and `timeline` if named."""
        rows, *others = check_screening_outputs(paths, events, timeline, drop, self.inputs)
        title, outputs = summary.title(self.tracks), [*rows, *others[0], *others[1]]
        with staged(outputs) as drafts:
            for path, draft in zip(outputs, drafts, strict=True):
                if draft.suffix.lower() == ".png":
                    from seadrift.plot import screening_map, screening_timeline

                    plot = screening_map if path in rows else screening_timeline
                    plot.write(self.tracks, self.verdicts.flag, self.events, draft, self.provenance)
                elif draft.suffix.lower() == ".html":
                    self.scene().write(draft)
                else:
                    screening_rows.write(
                        self._rows(drop) if path in rows else self.events, draft, title, self.provenance
                    )
        return outputs

    def scene(self) -> "Scene":
        """The interactive map, which shows itself in a notebook."""
        from seadrift.plot.interactive.screening import screening_scene

        return screening_scene(self.tracks, self.verdicts.flag, self._reason, self.score, self.events, self.provenance)

    def counts(self) -> str:
        """How many rows have each flag, in a sentence."""
        return summary.counts(self.tracks, self.verdicts.flag)

    def table(self, most: int = 30) -> str:
        """The counts, then the events as plain text: the `most` that matter most."""
        shown = summary.foremost(self.events, most)
        rows = [(printable(each[0], 32), *each[1:]) for each in summary.event_lines(shown)]
        width = max((len(row[0]) for row in rows), default=0)
        lines = [f"{name:{width}}  {when}  {words}" for name, when, words in rows]
        if more := len(self.events) - len(shown):
            lines.append(f"… and {counted(more, 'lesser event')}; add --events FILE.csv to see them all.")
        return "\n".join([self.counts(), *[""] * bool(lines), *lines])

    @property
    def _reason(self) -> Ints:
        return np.zeros_like(self.verdicts.flag) if self.verdicts.reason is None else self.verdicts.reason

    def _kept(self, drop: str | Iterable[str]) -> Bools:
        return ~np.isin(self.verdicts.flag, _codes(drop))

    def _rows(self, drop: str | Iterable[str]) -> pd.DataFrame:
        flag, order = self.verdicts.flag, np.empty(len(self.place), int)
        qartod = np.where((flag == flags.GOOD) & np.isnan(self.score), flags.NOT_EVALUATED, flags.QARTOD[flag])
        verdicts = {
            "flag": pd.Categorical.from_codes(flag, pd.Index(flags.FLAGS)),
            "score": self.score.round(3),
            "qartod": qartod.astype(np.int8),
            "reason": pd.Categorical.from_codes(self._reason, pd.Index(flags.REASONS)),
        }
        table = self.tracks.to_pandas()
        for name in verdicts.keys() & table.columns:
            other = f"{name}_in_file"
            while other in table:
                other += "_"
            table = table.rename(columns={name: other})
        order[self.place] = np.arange(len(order))
        return table.assign(**verdicts).take(order[self._kept(drop)[order]]).reset_index(drop=True)

    def _repr_html_(self) -> str:
        shown = summary.foremost(self.events, 30)
        return f"<p>{escape(self.counts())}</p>" + (shown.to_html(index=False, na_rep="") if len(shown) else "")

    def __repr__(self) -> str:
        return f"<Screening: {self.counts()}>"


def check_screening_outputs(
    paths: Iterable[PathLike],
    events: PathLike | None,
    timeline: PathLike | None,
    drop: str | Iterable[str],
    inputs: Iterable[PathLike],
) -> list[list[Path]]:
    """The paths for the rows, the events and the timeline, if all can be written."""
    _codes(drop)
    inputs, formats = list(inputs), (Screening.FORMATS, Screening.EVENT_FORMATS, (".png",))
    asked = (paths, filter(None, [events]), filter(None, [timeline]))
    groups = [check_outputs(group, allowed, inputs) for group, allowed in zip(asked, formats, strict=True)]
    every = [path.resolve() for group in groups for path in group]
    if twice := [path for path in every if every.count(path) > 1]:
        raise SeadriftError(f"{twice[0].name} is named for two outputs; give each its own name.")
    return groups


def _codes(names: str | Iterable[str]) -> list[int]:
    names = [names] if isinstance(names, str) else list(names)
    if unknown := set(names).difference(flags.FLAGS):
        raise unknown_name("flag", min(unknown), flags.FLAGS)
    return [flags.FLAGS.index(name) for name in names]

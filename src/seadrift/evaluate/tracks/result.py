"""`Backtest`: scores that can be averaged, compared, shown and saved."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from seadrift.errors import unknown_name
from seadrift.evaluate.reporting.saving import FORMATS, save_backtest
from seadrift.evaluate.tracks import averages, text
from seadrift.evaluate.tracks.contest import Contest, Entry
from seadrift.io.output import PathLike


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """How some models did on the same cases.

    In the methods, `by` is `drogue`, `type`, `regime` or `id`, and `weight` says what counts equally: each `case`,
    each `drifter`, or each of the `rows` (positions) that were scored.
    """

    FORMATS: ClassVar[tuple[str, ...]] = FORMATS

    contest: Contest
    entries: Mapping[str, Entry]
    """By label: each model as it was trained, its CPU times and its caveats."""
    provenance: Mapping[str, Any]
    sources: tuple[str, ...]
    """The files that were read, which are never written over."""
    correlate: Callable[[], pd.DataFrame] = pd.DataFrame
    """Makes the report's Pearson table, if there is one."""

    @cached_property
    def cases(self) -> pd.DataFrame:
        """A row for each model, case and lead at which the truth is known."""
        return self._joined(entry.cases for entry in self.entries.values())

    @property
    def left_out(self) -> Mapping[str, int]:
        """How many issue times are cases for no model, by reason."""
        return self.contest.left_out

    @property
    def reference(self) -> str:
        """What models are compared with by default: persistence if it is there, or else the first."""
        return "persistence" if "persistence" in self.entries else next(iter(self.entries))

    def scores(self, by: str | None = None, *, weight: str = "case") -> pd.DataFrame:
        """A row for each model and lead; for whole tracks, one for each model."""
        table = averages.average(self.cases, self._keys(by, weight), weight).reset_index()
        table["fit_seconds"] = [self.entries[label].fit_seconds for label in table.model]
        return self._labelled(table)

    def compare(
        self, reference: str | None = None, score: str = "separation_km", *, by: str | None = None, weight: str = "case"
    ) -> pd.DataFrame:
        """Each model's `difference` from the reference and `ratio` to it, with 95% intervals over drifters."""
        if (reference := reference or self.reference) not in self.entries:
            raise unknown_name("model in this backtest", reference, self.entries)
        seed = self.provenance["settings"]["seed"]
        return self._labelled(
            averages.compare(self.cases, self._keys(by, weight), weight, reference, score, seed).reset_index()
        )

    def over_seeds(self, by: str | None = None, *, weight: str = "case") -> pd.DataFrame:
        """For bagged models, each score's mean and standard deviation over the members, as `…_mean` and `…_std`."""
        keys = self._keys(by, weight)
        members = [self._joined([member]) for entry in self.entries.values() for member in entry.members]
        if not members:
            return pd.DataFrame(columns=[*keys, "seeds", "protocol"])
        scores = pd.concat([averages.average(member, keys, weight) for member in members])
        grouped = scores.drop(columns=["cases", "drifters"]).groupby(keys, observed=True)
        table = grouped.agg(["mean", "std"])
        table.columns = ["_".join(column) for column in table.columns]
        return self._labelled(pd.concat([grouped.size().rename("seeds"), table], axis=1).reset_index())

    def save(
        self, *paths: PathLike, cases: PathLike | None = None, by: str | None = None, weight: str = "case"
    ) -> list[Path]:
        """Write every file or none: the scores (.csv, .parquet), a report (.html), charts (.png), and the `cases`."""
        return save_backtest(self, paths, cases, lambda: self.scores(by, weight=weight), partial(self._draw, weight))

    def table(self, by: str | None = None, *, weight: str = "case") -> str:
        """The main scores at the last three leads, as plain text."""
        return text.to_text(self, by, weight)

    def _repr_html_(self) -> str:
        return text.to_html(self)

    def __repr__(self) -> str:
        return f"<{text.title(self)}. {text.subtitle(self)}>"

    def _draw(self, weight: str, path: Path) -> None:
        from seadrift.evaluate.tracks import charts, report

        if path.suffix.lower() == ".html":
            report.write(self, path, weight)
        else:
            charts.write(self, path)

    def _keys(self, by: str | None, weight: str) -> list[str]:
        averages.check_averaging(by, weight)
        return ["model", *([by] if by else []), *([] if self.contest.protocol.whole_tracks else ["lead_hours"])]

    def _joined(self, frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(frames, ignore_index=True).astype({"model": pd.CategoricalDtype(list(self.entries))})

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        protocols = [self.entries[label].cases.protocol.iloc[0] for label in table.model]
        return table.astype({"model": str}).assign(protocol=protocols)

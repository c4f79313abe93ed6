"""`CurrentBacktest`: the scores of some models of currents."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seadrift.arrays import Floats
from seadrift.currents.site import Site
from seadrift.errors import SeadriftError, unknown_name
from seadrift.evaluate.currents import tables, text
from seadrift.evaluate.currents.contest import Entry
from seadrift.evaluate.currents.scores import scores_from
from seadrift.evaluate.currents.trials import Trials
from seadrift.evaluate.reporting.saving import save_backtest
from seadrift.geo import wrap_lon
from seadrift.io.output import PathLike
from seadrift.times import from_seconds

GROUPINGS = ("model", "lead", "point", "issue")
OBSERVED = "observed"


@dataclass(frozen=True, eq=False, repr=False)
class CurrentBacktest:
    """How some models of currents did on the same observations. Errors are in m/s."""

    trials: Trials
    entries: Mapping[str, Entry]
    true_clouds: list[Floats]
    """One for each issue time, unless no particles were drifted."""
    provenance: Mapping[str, Any]
    sources: tuple[str, ...]

    @property
    def reference(self) -> str:
        """What currents are compared with: the last day's mean if it is there, or else the first model."""
        return "day-mean" if "day-mean" in self.entries else next(iter(self.entries))

    @property
    def drift_reference(self) -> str:
        return "persistence" if "persistence" in self.entries else self.reference

    @cached_property
    def observed_share(self) -> Floats:
        """On (row, column), over the whole series."""
        return self.trials.series.observed.mean(axis=0)

    @property
    def cases(self) -> pd.DataFrame:
        """A row of scores for each model, issue time and lead."""
        keys = pd.MultiIndex.from_product([from_seconds(self.trials.issued), self.trials.lead_hours])
        named = keys.to_frame(index=False, name=["issued", "lead_hours"])
        return self._scored(named, lambda entry: np.concatenate(entry.errors.by_issue))

    def scores(self, by: str | None = None) -> pd.DataFrame:
        """MAE, MSE and RMSE for each model: by `lead` (the default), `point` or `issue`, or in all with `model`."""
        check_grouping(by)
        if by == "point":
            site = Site.of(self.trials.series)
            places = {"lon": wrap_lon(site.lon), "lat": site.lat, "observed_share": self.observed_share}
            keys = pd.DataFrame({name: values.ravel() for name, values in places.items()})
            return self._scored(keys, lambda entry: entry.errors.by_point.reshape(len(keys), -1))
        named, axis = {
            "model": (pd.DataFrame(index=[0]), (0, 1)),
            "lead": (pd.DataFrame({"lead_hours": self.trials.lead_hours}), (0,)),
            "issue": (pd.DataFrame({"issued": from_seconds(self.trials.issued)}), (1,)),
        }[by or "lead"]
        return self._scored(named, lambda entry: np.sum(entry.errors.by_issue, axis).reshape(len(named), -1))

    def over_points(self) -> pd.DataFrame:
        """For each model and score: its `mean`, `std` and `iqr` over the points, the mean of the middle half of them,
        and `coverage_r`, its rank correlation with how often a point is observed."""
        points = self.scores("point")
        return self._joined(lambda label: tables.over_points(points[points.model == label]))

    def compare(self, reference: str | None = None) -> pd.DataFrame:
        """Each model's `rmse` and its `ratio` to the reference's, with 95% intervals over blocks of days."""
        sums = {label: np.sum(entry.errors.by_issue, axis=1) for label, entry in self.entries.items()}
        table = self._against(sums, reference or self.reference, lambda rows: scores_from(rows).rmse.to_numpy())
        return table.rename(columns={"score": "rmse"})

    def separation(self, reference: str | None = None) -> pd.DataFrame:
        """At the last lead, each model's mean distance from the true paths, and its `ratio` to the reference's."""
        self._check_drifted()
        sums = {label: np.array([(d.paths, d.km[-1]) for d in entry.drifts]) for label, entry in self.entries.items()}
        table = self._against(sums, reference or self.drift_reference, lambda rows: rows[:, 1] / rows[:, 0])
        table["paths"] = [sum(drift.paths for drift in entry.drifts) for entry in self.entries.values()]
        table["stopped"] = [sum(drift.stopped for drift in entry.drifts) for entry in self.entries.values()]
        return table.rename(columns={"score": "separation_km"})

    def clouds(self, a: str, b: str = OBSERVED, *, every_lead: bool = False) -> pd.DataFrame:
        """Two models' clouds, or a model's and the `observed` one, at each issue time's last lead or at every lead."""
        leads = list(enumerate(self.trials.lead_hours, 1))[0 if every_lead else -1 :]
        pairs = zip(from_seconds(self.trials.issued), self.cloud_paths(a), self.cloud_paths(b), strict=True)
        return pd.DataFrame(
            {"issued": issued, "lead_hours": hours, **tables.between_clouds(first[..., k], second[..., k])}
            for issued, first, second in pairs
            for k, hours in leads
        )

    def cloud_paths(self, label: str) -> list[Floats]:
        """For each issue time, longitude and latitude on (2, particle, 1 + step)."""
        self._check_drifted()
        return self.true_clouds if label == OBSERVED else [drift.cloud for drift in self._entry(label).drifts]

    def save(self, *paths: PathLike, cases: PathLike | None = None, by: str | None = None) -> list[Path]:
        """Write every file or none: the scores (.csv, .parquet), a report (.html), charts (.png), and the `cases`."""
        return save_backtest(self, paths, cases, lambda: self.scores(by), self._draw)

    def table(self) -> str:
        """The main scores, as plain text."""
        return text.to_text(self)

    def _repr_html_(self) -> str:
        return text.to_html(self)

    def __repr__(self) -> str:
        return f"<{text.title(self)}. {text.subtitle(self)}>"

    def _draw(self, path: Path) -> None:
        from seadrift.evaluate.currents import charts, report

        (report if path.suffix.lower() == ".html" else charts).write(self, path)

    def _entry(self, label: str) -> Entry:
        if label not in self.entries:
            raise unknown_name("model in this backtest", label, self.entries)
        return self.entries[label]

    def _check_drifted(self) -> None:
        if not self.true_clouds:
            raise SeadriftError("No particles were drifted in this backtest; run it with some particles.")

    def _against(self, sums: Mapping[str, Floats], reference: str, score: Callable[[Floats], Floats]) -> pd.DataFrame:
        self._entry(reference)
        blocks, seed = self.trials.blocks, self.provenance["settings"]["seed"]
        return self._joined(
            lambda label: pd.DataFrame([tables.against(sums[label], sums[reference], blocks, score, seed)])
        )

    def _scored(self, keys: pd.DataFrame, sums: Callable[[Entry], Floats]) -> pd.DataFrame:
        table = self._joined(lambda label: keys.join(scores_from(sums(self.entries[label]))))
        return table[table["values"] > 0].reset_index(drop=True)

    def _joined(self, rows_of: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        table = pd.concat({label: rows_of(label) for label in self.entries}, names=["model"]).reset_index(0)
        protocols = {label: "hindcast" if entry.hindcast else "forecast" for label, entry in self.entries.items()}
        return table.reset_index(drop=True).assign(protocol=lambda rows: rows.model.map(protocols))


def check_grouping(by: str | None) -> None:
    if by is not None and by not in GROUPINGS:
        raise unknown_name("grouping of currents", by, GROUPINGS)

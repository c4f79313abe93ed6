"""`Outcome`: a finished run, as tables and maps need it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from seadrift.analysis.clouds import centroid
from seadrift.analysis.tally import Tally
from seadrift.engine.scenario import Scenario

if TYPE_CHECKING:
    from seadrift.analysis.density import DensityGrid, Presence
    from seadrift.analysis.landings import Shore


@dataclass(frozen=True, eq=False)
class Outcome:
    scenario: Scenario
    tally: Tally
    provenance: Mapping[str, Any]
    _shores: "dict[float | None, Shore]" = field(default_factory=dict)

    @cached_property
    def origin(self) -> tuple[float, float]:
        """The middle of the release."""
        return centroid(self.scenario.preview.lon, self.scenario.preview.lat)

    def shore(self, stretch_km: float | None) -> "Shore":
        from seadrift.analysis.landings import survey

        if stretch_km not in self._shores:
            self._shores[stretch_km] = survey(self.tally, self.origin, stretch_km, self.scenario.coastline)
        return self._shores[stretch_km]

    def density(self, presence: "Presence") -> "DensityGrid":
        return presence.grid(self.tally.total, self.scenario.coast != "none", self.scenario.coastline)

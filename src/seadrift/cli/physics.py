"""The options that say how particles move, and what they do at the shore."""

from dataclasses import dataclass
from typing import Annotated, Any

from seadrift.cli.forcing import Extend
from seadrift.cli.groups import OptionGroup, option
from seadrift.cli.options import function_in_file, share


@dataclass
class PhysicsOptions(OptionGroup):
    HEADING = "Physics"

    step: Annotated[str | None, option("DURATION", "Longest time step. Default: 10min, less in small cells.")] = None
    behaviour: Annotated[str | None, option("FILE.py:NAME", "A function that acts on each particle.")] = None
    depth: Annotated[float | None, option("M", "Depth of the currents. Default: the surface.")] = None
    diffusivity: Annotated[float | None, option("K", "In m²/s. Default: 0, or 10 with --particles above 1.")] = None
    memory: Annotated[str | None, option("DURATION", "How long the random velocity persists, like 6h.")] = None
    coast: Annotated[str, option("RULE", "At the shore: beach, slide, reflect or none.")] = "beach"
    coastline: Annotated[str | None, option("FILE", "Your own shore: a shapefile, GeoJSON or NetCDF mask.")] = None
    beaching: Annotated[str | None, option("SHARE", "The chance of stranding on arrival, like 15%.")] = None
    beaching_every: Annotated[str | None, option("DURATION", "Time between such chances. Default: 12h.")] = None
    refloat: Annotated[str | None, option("DURATION", "Time in which half of the stranded float off.")] = None
    bridge_hours: Annotated[float, option("H", "Fill a radar's holes from hours this near...")] = 6.0
    bridge_km: Annotated[float, option("KM", "...and from cells this near.")] = 10.0
    extend: Extend = None

    def keywords(self) -> dict[str, Any]:
        """For `simulate`. The depth is not among them, as it goes to `ForcingOptions.read`."""
        behaviour = function_in_file(self.behaviour, "behaviour", "sink", "p, dt") if self.behaviour else None
        given = {name: value for name, value in vars(self).items() if name != "depth"}
        return given | {"beaching": share(self.beaching), "behaviour": behaviour}

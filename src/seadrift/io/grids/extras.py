"""What else a grid holds that a model may learn from: currents at depth, sea level, waves, temperature, salinity."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from seadrift.errors import SeadriftError
from seadrift.fields import at_depth
from seadrift.io import cf
from seadrift.io.grids.geostrophy import geostrophic
from seadrift.io.grids.gridded import Gridded, Reading
from seadrift.io.grids.velocities import Pair, find_pair, named

_DEEPEST = 33.0  # metres: the foot of a drogue, and a little more for models whose levels are not round
_DROGUE = 15.0

# For each quantity, patterns for a standard name or a variable's own, best first.
_NAMES = {
    "sea_level": [
        "sea_surface_height_above_geoid|adt|zos",
        "sea_surface_(height(_above_mean_sea_level)?|elevation)|ssh|surf_el|zeta|sossheig",
        "sea_surface_height_above_sea_level|sla|ssha",
    ],
    "wave_height": [
        "sea_surface_wave_significant_height|vhm0|swh|hs|hm0|htsgw(sfc|_surface)?|(significant_)?wave_height"
    ],
    "temperature": [
        "sea_surface_(foundation_)?temperature|sst|analysed_sst|tos",
        "sea_water_(potential_|conservative_)?temperature|thetao|water_temp",
        "temp|temperature",
    ],
    "salinity": ["sea_surface_salinity|sss|sos", "sea_water_(practical_|absolute_)?salinity|so|salt|salinity|psal"],
}
_SOMETHING_ELSE = re.compile(r"\b(air|atmospher\w*|bottom|floor|error)\b")


def find_extras(
    source: Gridded, current: Pair | None = None, units: str | None = None
) -> tuple[dict[str, Reading], dict[str, str]]:
    """The quantities by name, and why any was passed over. `current` is the pair whose levels are wanted."""
    source = replace(source.told(current) if current else source, lenient=True)
    readers: dict[str, Callable[[], Reading | None]] = {}
    if current:
        with suppress(SeadriftError):  # reading the current itself says what is wrong
            for metres in _depths(source, current):
                readers[at_depth(metres)] = partial(source.read, "current", [(1.0, current)], metres, units)
    readers["geostrophic"] = partial(_geostrophic, source)
    readers |= {name: partial(_scalar, source, name) for name in ("wave_height", "temperature", "salinity")}
    found, passed_over = {}, {}
    for name, read in readers.items():
        try:
            if reading := read():
                found[name] = reading
        except SeadriftError as error:
            passed_over[name] = str(error)
        except (ValueError, TypeError):
            passed_over[name] = f"{source.name} does not hold its {name} as a grid of numbers; export it again."
    return found, passed_over


def _depths(source: Gridded, current: Pair) -> list[float]:
    """None if there is only one, which is the current itself. Levels that follow the terrain give a drogue's."""
    layout = source.layout(current)
    if layout.metres is None:
        return [] if layout.levels == 1 else [_DROGUE]
    shallow = sorted(float(metres) for metres in layout.metres if metres <= _DEEPEST)
    return shallow if len(shallow) > 1 else []


def _geostrophic(source: Gridded) -> Reading | None:
    """The file's own, whose makers had finer data, or else that of its sea level."""
    if own := named(source.dataset, "*gos u v"):
        return source.read("current", [(1.0, own)])
    if not (height := _scalar(source, "sea_level")):
        return None
    if height.field.lon.ndim > 1:
        raise SeadriftError(
            f"{source.name} has its sea level on a curved grid or a mesh, whose slope is not worked out; "
            "regrid it to longitude and latitude."
        )
    name, notes = height.understood["variables"], height.notes
    if _rank(source, name, "sea_level") == len(_NAMES["sea_level"]) - 1:
        notes += (f"{source.name}: {name} is an anomaly of sea level, so its geostrophic current lacks the mean flow.",)
    return Reading(geostrophic(height.field), height.understood | {"variables": f"the slope of {name}"}, notes)


def _scalar(source: Gridded, quantity: str) -> Reading | None:
    grids = [str(name) for name, variable in source.dataset.data_vars.items() if variable.ndim >= 2]
    ranks = {name: rank for name in grids if (rank := _rank(source, name, quantity)) is not None}
    return source.read_scalar(quantity, min(ranks, key=ranks.__getitem__)) if ranks else None


def _rank(source: Gridded, name: str, quantity: str) -> int | None:
    variable = source.dataset.variables[name]
    standard = cf.attribute(variable, "standard_name").lower()
    if _SOMETHING_ELSE.search(f"{standard} {cf.attribute(variable, 'long_name')}".lower().replace("_", " ")):
        return None
    for rank, pattern in enumerate(_NAMES[quantity]):
        if re.fullmatch(pattern, standard) or re.fullmatch(pattern, name.lower()):
            vague = quantity == "temperature" and rank == len(_NAMES[quantity]) - 1
            return None if vague and find_pair(source.dataset, "wind", source.name, assume=False) else rank
    return None

"""Which variables of a dataset are the current, the wind or the Stokes drift."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from seadrift.errors import SeadriftError
from seadrift.io import cf

if TYPE_CHECKING:
    import xarray as xr

OPTION_OF_ROLE = {"current": "currents", "wind": "wind", "stokes": "waves"}

# In each pair, "*" stands for the two words that follow it.
_STANDARD_NAMES = {
    "current": [
        "*_sea_water_velocity eastward northward",
        "surface_*_sea_water_velocity eastward northward",
        "sea_water_*_velocity x y",
        "surface_sea_water_*_velocity x y",
        "*_sea_water_velocity x y",
        "sea_water_*_location x_velocity_at_u y_velocity_at_v",
        "*_sea_water_velocity_assuming_no_tide eastward northward",
        "surface_geostrophic_*_sea_water_velocity eastward northward",
    ],
    "wind": ["*_wind eastward northward", "*_wind x y"],
    "stokes": [
        "sea_surface_wave_stokes_drift_*_velocity x y",
        "sea_surface_wave_stokes_drift_*_velocity eastward northward",
    ],
}
_ALIASES = {
    "current": [
        "* u_eastward v_northward",
        "* u_sur_eastward v_sur_northward",
        *(f"{name} u v" for name in ("*o", "water_*", "current_*", "*_current", "*total", "*cur", "*curr", "ss*")),
        *(f"{name} u v" for name in ("*gos", "*vel", "*-vel", "*oce", "*os", "*_sur", "*_surf")),
        "* vozocrtx vomecrty",
        "*_eulerian_current_velocity eastward northward",
        "*_vel east north",
        "*ct ew ns",
    ],
    "wind": [
        "* uwind_eastward vwind_northward",
        "*_wind_10m x y",
        *(f"{name} u v" for name in ("*10", "10*", "*10m", "air_*", "wind_*", "*_wind", "*wind", "*wnd", "*as")),
        *(f"{name} u v" for name in ("*wind_speed", "*grd10m", "*grd_10maboveground")),
        "*-component_of_wind_height_above_ground u v",
    ],
    "stokes": ["vsd* x y", *(f"{name} u v" for name in ("*st", "*uss", "stokes_*", "*_stokes", "*stokes"))],
}
_POLAR = {
    "current": ("sea_water_speed", "direction_of_sea_water_velocity|sea_water(_velocity)?_(to|from)_direction"),
    "wind": ("wind_?speed|wspd|si10|ws10", "wind_(from|to)_direction|wind_?dir(ection)?|wdir(10)?|wd10"),
    "stokes": ("(sea_surface_wave_)?stokes(_drift)?_speed", "sea_surface_wave_(stokes_drift_)?(from|to)_direction"),
}
_DIRECTIONS = {"along-grid": True, "east-north": False}
_WORDS = {"current": "current|water|momentum", "wind": "wind", "stokes": "stokes"}


@dataclass(frozen=True)
class Pair:
    """Two variables that make a vector: its components, or a speed and the bearing that it comes from or goes to."""

    first: str
    second: str
    form: Literal["components", "from", "to"] = "components"
    along_grid: bool | None = field(default=None, compare=False)
    """This and the next two are what the user says, which overrules the file."""
    projection: str = field(default="", compare=False)
    time_units: str = field(default="", compare=False)

    def __str__(self) -> str:
        if self.form == "components":
            return f"east = {self.first}, north = {self.second}"
        return f"speed = {self.first}, direction ({self.form}) = {self.second}"


def find_pair(dataset: xr.Dataset, role: str, name: str, *, assume: bool = True) -> Pair | None:
    """By standard name, then by alias. With `assume`, a bare `u` and `v` will do if nothing says they are not it."""
    aliased = [pair for pattern in _ALIASES[role] if (pair := named(dataset, pattern))]
    for pattern in _STANDARD_NAMES[role]:
        east, north = (_with_standard_name(dataset, each) for each in _expand(pattern))
        if len(east) == len(north) == 1:
            return Pair(east[0], north[0])
        if east and north:
            if usual := [
                pair
                for pair in filter(None, [*aliased, named(dataset, "* u v")])
                if pair.first in east and pair.second in north
            ]:
                return usual[0]
            raise SeadriftError(f"{name} has several {role} variables ({', '.join(east + north)}); {how_to_map(role)}.")
    if aliased:
        return aliased[0]
    if bare := named(dataset, "* u v"):
        label = cf.attribute(dataset.variables[bare.first], "standard_name", "long_name").lower()
        claims = [other for other, words in _WORDS.items() if re.search(words, label)]
        if role in claims or (assume and not claims):
            return bare
    speed, direction = (next(_matching(dataset, pattern), None) for pattern in _POLAR[role])
    return chosen_pair(dataset, role, speed, direction) if speed and direction else None


def chosen_pair(dataset: xr.Dataset, role: str, first: str, second: str) -> Pair:
    """Components, unless the second variable is an angle. Unlabelled, only the wind is named for where it is from."""
    angle = dataset.variables[second]
    label = f"{cf.attribute(angle, 'standard_name', 'long_name')} {second}".lower()
    if "deg" not in cf.units_of(angle).lower() and "dir" not in label:
        return Pair(first, second)
    words = set(re.findall("[a-z]+", label))
    goes_to = words & {"to", "toward", "towards", "oceanographic"} or role != "wind"
    return Pair(first, second, "to" if goes_to and "from" not in words else "from")


def with_words(pair: Pair, words: Sequence[str]) -> tuple[Pair, str | None]:
    """The pair with what the user said after its names, in any order, and the units if they were among that."""
    units = None
    for word in words:
        if word.lower() in _DIRECTIONS:
            pair = replace(pair, along_grid=_DIRECTIONS[word.lower()])
        elif " since " in word.lower():
            pair = replace(pair, time_units=word)
        elif re.search("[:=[]", word):
            pair = replace(pair, projection=word)
        elif units is None:
            units = word
        else:
            raise SeadriftError(
                f"Cannot use both {units!r} and {word!r} as units; after the two variables give any of the units, "
                "along-grid or east-north, a projection and the time units."
            )
    return pair, units


def named(dataset: xr.Dataset, pattern: str) -> Pair | None:
    """The pair with these names, in any letter case."""
    names = {str(name).lower(): str(name) for name in dataset.data_vars}
    east, north = _expand(pattern)
    return Pair(names[east], names[north]) if east in names and north in names else None


def may_hide(dataset: xr.Dataset, role: str) -> bool:
    """Whether some grid of speeds, which nothing says is something else, could be this role under an unknown name."""
    others = "|".join(words for other, words in _WORDS.items() if other != role)
    return any(
        variable.ndim >= 2
        and re.search(r"/ ?s|s\W*-1|per.?sec|knot", cf.units_of(variable.variable).lower())
        and not re.search(others, f"{name} {cf.attribute(variable, 'standard_name', 'long_name')}".lower())
        for name, variable in dataset.data_vars.items()
    )


def no_pair(dataset: xr.Dataset, role: str, name: str, problem: str) -> SeadriftError:
    for pattern in _STANDARD_NAMES[role]:
        east, north = (_with_standard_name(dataset, each) for each in _expand(pattern))
        if bool(east) != bool(north) and not find_pair(dataset, role, name):
            return SeadriftError(
                f"{name} has only one component of the {OPTION_OF_ROLE[role]}, {(east + north)[0]}; "
                "give the other's file too, as a folder or a pattern."
            )
    grids = [str(each) for each, variable in dataset.data_vars.items() if variable.ndim >= 2]
    listed = ", ".join(grids[:12]) + (", …" if len(grids) > 12 else "")
    return SeadriftError(f"{name} has {problem} among its grids ({listed or 'it has none'}); {how_to_map(role)}.")


def how_to_map(role: str) -> str:
    return f"name the two to use with --variables {OPTION_OF_ROLE[role]}=EAST,NORTH"


def _expand(pattern: str) -> list[str]:
    template, *words = pattern.split()
    return [template.replace("*", word) for word in words]


def _with_standard_name(dataset: xr.Dataset, wanted: str) -> list[str]:
    return [str(name) for name in dataset.data_vars if cf.attribute(dataset.variables[name], "standard_name") == wanted]


def _matching(dataset: xr.Dataset, pattern: str) -> Iterator[str]:
    for name in map(str, dataset.data_vars):
        if any(re.fullmatch(pattern, each.lower()) for each in (cf.attribute(dataset[name], "standard_name"), name)):
            yield name

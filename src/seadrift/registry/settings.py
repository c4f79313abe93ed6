"""A model's settings: their presets, their checks and their listing."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from seadrift.errors import SeadriftError, unknown_name

if TYPE_CHECKING:
    from seadrift.forecasting.cases import Forecaster, Settings

_ANY_MODEL, _ANY_RANGES = {"seeds": 1}, {"seeds": (1, 100)}
_SWITCHES = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def preset_of(kind: "type[Forecaster]", model: str, preset: str) -> "Settings":
    presets = getattr(kind, "PRESETS", {})
    if not presets:
        raise SeadriftError(f"The model {model} has no preset {preset!r}; leave out --preset.")
    if preset.lower() not in presets:
        raise unknown_name("preset", preset, presets)
    return presets[preset.lower()]


def checked(kind: "type[Forecaster]", settings: Mapping[str, Any]) -> dict[str, bool | float]:
    """The settings, each of its default's type and within its range."""
    defaults, ranges = {**kind.DEFAULTS, **_ANY_MODEL}, {**getattr(kind, "RANGES", {}), **_ANY_RANGES}
    result: dict[str, bool | float] = {}
    for name, value in settings.items():
        if name not in defaults:
            raise unknown_name("setting", name, defaults)
        form, (least, most) = type(defaults[name]), ranges.get(name, (0, 1e6))
        try:
            number = _SWITCHES[str(value).lower()] if form is bool else float(value)
        except (KeyError, TypeError, ValueError):
            number = math.nan
        if not (least <= number <= most and form(number) == number):
            span = f"number from {least:,.12g} to {most:,.12g}"
            wanted = {bool: "true or false", int: f"a whole {span}"}.get(form, f"a {span}")
            raise SeadriftError(f"Cannot set {name} to {value!r}; give {wanted}.")
        result[name] = form(number)
    return result


def listed(settings: "Settings") -> str:
    return " ".join(f"{name}={str(value).lower().removesuffix('.0')}" for name, value in settings.items()) or "none"

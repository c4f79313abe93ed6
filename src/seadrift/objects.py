"""Kinds of drifting object, by how they answer to wind and waves. docs/objects.md gives the presets' sources."""

import re
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seadrift.arrays import PARTICLE_BLOCK, Bools, Vectors
from seadrift.errors import SeadriftError, unknown_name

if TYPE_CHECKING:
    from seadrift.registry import Model

WAVE_SHARE = 0.01
"""Stokes drift at the surface as a share of the wind, where no better figure is known."""

_LIMITS = {
    **dict.fromkeys(["windage", "windage_beside_stokes", "windage_spread", "crosswind", "crosswind_spread"], 0.3),
    **dict.fromkeys(["stokes", "current"], 6.0),
}


@dataclass(frozen=True)
class DriftObject:
    """Velocity = `current` × current + `windage` × wind + `stokes` × Stokes drift.

    A complex gain also turns: to the left by its angle north of the equator, and to the right south of it.
    """

    windage: complex
    """The share of the 10 m wind, waves included."""
    windage_beside_stokes: complex | None = None
    """The share of the wind when Stokes drift is given too, so that the waves count once. By default, what is left of
    `windage` after `stokes` × `WAVE_SHARE`."""
    stokes: complex = 0.0
    _: KW_ONLY
    windage_spread: float = 0.0
    """The standard deviation of the windage among particles."""
    crosswind: float = 0.0
    """The share of the wind at which particles move across it, half to each side."""
    crosswind_spread: float = 0.0
    current: complex = 1.0
    name: str = field(default="custom", compare=False)
    about: str = field(default="", compare=False, repr=False)
    model: "Model | None" = field(default=None, compare=False, repr=False)
    """The model that it was fitted in."""

    def __post_init__(self) -> None:
        for name, most in _LIMITS.items():
            value = getattr(self, name)
            if value is None and name == "windage_beside_stokes":
                continue
            if not isinstance(value, int | float | complex | np.number) or not abs(complex(value)) <= most:
                raise SeadriftError(f"The {name} is {value!r}; give a share of up to {most:g}, like 0.03 for 3%.")
            if not isinstance(value, complex) and value < 0:
                raise SeadriftError(f"The {name} is {value:g}; give a share from 0 up, like 0.03 for 3%.")
        if self.windage_spread and not self.windage:
            raise SeadriftError("A spread in windage needs a windage to spread about; give a --windage above 0.")

    @property
    def sources(self) -> tuple[str, ...]:
        """The files that it came from."""
        return self.model.sources if self.model else ()

    def changed(
        self, windage: float | None = None, windage_spread: float | None = None, crosswind: float | None = None
    ) -> Self:
        """With other values. A new windage includes the waves, and keeps the spread in proportion."""
        given = {"windage": windage, "windage_spread": windage_spread, "crosswind": crosswind}
        if not (asked := {name: value for name, value in given.items() if value is not None}):
            return self
        changes: dict[str, Any] = {"crosswind_spread": 0.0} if crosswind == 0 else {}
        if windage is not None:
            waves = max(abs(self.windage) - abs(self.gains(True)[1]), WAVE_SHARE * abs(self.stokes))
            changes["windage_beside_stokes"] = max(windage - waves, 0.0)
            changes["windage_spread"] = self.windage_spread and self.windage_spread * windage / abs(self.windage)
        words = ", ".join(f"{name.replace('_', ' ')} {percent(value)}" for name, value in asked.items())
        changes |= asked
        return replace(self, **changes, name=f"{self.name} ({words})")

    def gains(self, with_stokes: bool) -> tuple[complex, complex, complex]:
        """The mean gain on each of `fields.ROLES`, in the northern hemisphere."""
        windage = self.windage_beside_stokes if with_stokes else self.windage
        if windage is None:
            windage = self.windage and self.windage * max(1 - WAVE_SHARE * abs(self.stokes / self.windage), 0.0)
        return self.current, windage, self.stokes

    def gains_for(self, present: Bools) -> NDArray[Any]:
        """The gains, given which roles are present on the last axis. An absent one has none."""
        return np.where(present[..., -1:], self.gains(True), self.gains(False)) * present

    def particle_gains(
        self, count: int, seed: int, with_stokes: bool, southern: ArrayLike = False, first: int = 0
    ) -> Vectors:
        """On (count, 3), or (3,) if all are alike. `southern` says if all, or which, start south of the equator.

        They are those of the particles from `first`, which begins a block. Particle 0 takes the mean, and any other's
        depend only on the seed and its number.
        """
        gains = np.array(self.gains(with_stokes), complex)
        if first + count > 1 and (self.windage_spread or self.crosswind or self.crosswind_spread):
            gains = np.tile(gains, (count, 1))
            for offset in range(0, count, PARTICLE_BLOCK):
                wind = gains[offset + (not first + offset) : offset + PARTICLE_BLOCK, 1]
                self._vary(wind, seed, (first + offset) // PARTICLE_BLOCK)
        if not np.any(southern) or not np.iscomplex(self.gains(with_stokes)).any():
            return gains
        return gains.conj() if np.all(southern) else np.where(np.asarray(southern)[:, None], gains.conj(), gains)

    def _vary(self, wind: Vectors, seed: int, block: int) -> None:
        """Windage has a gamma distribution, which keeps the mean and never points upwind."""
        along, across = (np.random.default_rng([seed % 2**64, 2 * block + stream]) for stream in range(2))
        sides = 1 - 2 * (np.arange(len(wind)) % 2)
        wind += 1j * sides * across.normal(self.crosswind, self.crosswind_spread, len(wind))
        if self.windage_spread:
            form = (abs(self.windage) / self.windage_spread) ** 2
            wind += self.windage * (along.standard_gamma(form, len(wind)) / form - 1)

    def terms(self, with_stokes: bool) -> tuple[str, str, str]:
        """For each of `fields.ROLES`, its part in words, or '' if it has none."""
        current, wind, stokes = self.gains(with_stokes)
        windward = ""
        if wind or self.windage_spread or self.crosswind or self.crosswind_spread:
            spread = f" ± {percent(self.windage_spread)}" * bool(self.windage_spread)
            windward = f"{percent(abs(wind))}{spread} of the wind{_turn(wind)}"
        if self.crosswind or self.crosswind_spread:
            spread = f" ± {percent(self.crosswind_spread)}" * bool(self.crosswind_spread)
            windward += f" and {percent(self.crosswind)}{spread} across it"
        return _term(current, "currents"), windward, _term(stokes, "Stokes drift")


def percent(share: float) -> str:
    return f"{float(f'{100 * share:.3g}'):g}%"


def _term(gain: complex, words: str) -> str:
    return f"{f'{percent(abs(gain))} of the ' * (gain != 1)}{words}{_turn(gain)}" if gain else ""


def _turn(gain: complex) -> str:
    """In words that hold in either hemisphere."""
    degrees = round(float(np.angle(gain, deg=True)))
    return f" turned {abs(degrees)}° {'anti' * (degrees < 0)}cyclonically" if degrees else ""


def _preset(name: str, about: str, wind: float, beside: float, stokes: float, *spreads: float) -> DriftObject:
    """Shares of the wind are in per cent here. `spreads` are the windage's, the crosswind and the crosswind's."""
    names = ("windage_spread", "crosswind", "crosswind_spread")
    shares: dict[str, Any] = {key: round(value / 100, 6) for key, value in zip(names, spreads, strict=False)}
    return DriftObject(round(wind / 100, 6), round(beside / 100, 6), stokes, name=name, about=about, **shares)


OBJECTS = {
    preset.name: preset
    for preset in (
        _preset("surface", "Anything small that floats low", 2.0, 1.0, 1.0),
        _preset("drogued", "SVP drifter with its drogue", 0.1, 0.1, 0.0),
        _preset("undrogued", "SVP drifter that has lost its drogue", 1.2, 0.2, 1.0),
        _preset("water", "The surface water itself", 0.0, 0.0, 1.0),
        _preset("code", "CODE (Davis) drifter, in the top metre", 1.0, 0.1, 0.6, 0.2),
        _preset("spotter", "Spotter wave buoy, adrift", 2.0, 1.0, 1.0, 0.3),
        _preset("microplastic", "Floating fragments", 1.0, 0.0, 1.0),
        _preset("bottle", "Capped bottle", 3.64, 3.64, 0.0, 1.2, 0.67, 0.94),
        _preset("net", "Lost net, mostly under water", 0.5, 0.0, 0.5),
        _preset("oil", "Surface oil, without weathering", 3.5, 2.0, 1.0, 0.87),
        _preset("person", "Person in the water, state unknown", 0.96, 0.96, 0.0, 1.2, 0.54, 0.94),
        _preset("life-raft", "Life raft with deep ballast", 3.27, 3.27, 0.0, 0.61, 0.4, 0.36),
        _preset("unballasted-raft", "Life raft with no ballast", 3.7, 3.7, 0.0, 1.2, 1.98, 0.94),
    )
}
DEFAULT_OBJECT = "surface"

_OTHER_NAMES = {
    **dict.fromkeys(["svp", "svp-drogued", "drogued-svp"], "drogued"),
    **dict.fromkeys(["svp-undrogued", "undrogued-svp"], "undrogued"),
    **dict.fromkeys(["person-in-water", "piw"], "person"),
    **dict.fromkeys(["liferaft", "raft"], "life-raft"),
}


def find_object(name: str | None) -> DriftObject:
    """The preset of that name, or the default for None."""
    name = re.sub(r"[\s_]+", "-", (name or DEFAULT_OBJECT).strip().lower())
    if (name := _OTHER_NAMES.get(name, name)) not in OBJECTS:
        raise unknown_name("object", name, OBJECTS)
    return OBJECTS[name]

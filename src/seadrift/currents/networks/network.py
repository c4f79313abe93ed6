"""`Network`: a model of currents with one network for every point."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.currents.model import Outlook
from seadrift.currents.networks.windows import Windows, as_pairs, as_vectors, flagged, held_out, level_of
from seadrift.currents.series import GAP, Series
from seadrift.currents.site import Site
from seadrift.errors import SeadriftError
from seadrift.fields import Field
from seadrift.learn import schedule
from seadrift.learn.checkpoint import Checkpoint
from seadrift.learn.contract import Arrays, Ranges, Settings, prefixed, under
from seadrift.learn.optional import require_torch
from seadrift.learn.schedule import Schedule, check_losses, training_summary
from seadrift.times import DAY, HOUR

if TYPE_CHECKING:
    from torch import nn


_FIXED = ("window_hours", "horizon_hours", "units", "separate")
_LEAST_SPEED = 1e-3


class Network(ABC):
    """It sees and says departures from each point's recent mean, in units of the usual current."""

    NEEDS_TRAINING = True
    DEFAULTS: ClassVar[Settings] = {
        "window_hours": 72,
        "horizon_hours": 24,
        "units": 48,
        "turning": True,
        "validation_share": 0.15,
        "validation_blocks": 6,
        **asdict(Schedule()),
    }
    RANGES: ClassVar[Ranges] = {
        **schedule.RANGES,
        "window_hours": (1, 168),
        "horizon_hours": (1, 168),
        "units": (8, 1024),
        "validation_share": (0.05, 0.5),
        "validation_blocks": (1, 100),
    }
    SIDE: ClassVar[int]
    """Of the squares that it is trained on, in points."""
    memory = 7 * DAY

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        self.settings, self._arrays = settings, arrays or {}
        if arrays:
            require_torch()
            if arrays["fixed"].tolist() != self._fixed():
                raise ValueError("the settings differ from those of the training")
            self._site = Site.from_arrays(arrays)
            self._load()

    @abstractmethod
    def _network(self, step: float) -> nn.Module: ...

    @abstractmethod
    def _horizon(self, window: Vectors) -> Vectors:
        """The steps that follow the (row, column, time) window, by way of `_said`."""

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        if not self._arrays:
            raise SeadriftError(
                "This network has not been trained; run `seadrift train`, and give its file as --model."
            )
        cells = self._site.cells_of(past)
        # After an outage, the forecast is simply a longer one from the last observation.
        silent, before = past.silence, self._steps("window_hours", past.step)
        recent = np.moveaxis(past.values[: len(past) - silent][-before:], 0, -1)
        window = np.concatenate([np.full((*past.shape, before - recent.shape[-1]), GAP), recent], axis=-1)
        ahead = self._rolled(window, silent + steps, cells, past.water)
        return Outlook(np.moveaxis(ahead[..., -steps:], -1, 0))

    def fitted(self, series: Series, wind: Field | None, seed: int) -> tuple[Self, list[str]]:
        require_torch()
        days, least = series.observed.any(axis=(1, 2)).sum() * series.step / DAY, self._least_days()
        if days < least:
            raise SeadriftError(
                f"The series is too short to train a network: it has {days:.3g} days of values; give {least:.3g} "
                "or more, or use the default model."
            )
        learned, report = self._learn(series, seed)
        arrays = {**Site.of(series).arrays(), "fixed": np.array(self._fixed()), **learned}
        return type(self)(self.settings, arrays), [*report, *["This model does not use the wind."] * bool(wind)]

    def arrays(self) -> Arrays:
        return self._arrays

    def _load(self) -> None:
        from seadrift.learn.weights import build

        self._scale = float(self._arrays["scale"])
        if not 0 < self._scale < np.inf:
            raise ValueError("the scale is damaged")
        check_losses(self._arrays["losses"])
        self._built = build(lambda: self._network(self._site.step), weights=under("weights", self._arrays))

    def _rolled(self, window: Vectors, steps: int, cells: Ints, water: Bools) -> Vectors:
        """(row, column, steps). Past its horizon, it goes on from its own forecast."""
        before, parts = window.shape[-1], []
        for _ in range(0, steps, self._steps("horizon_hours", self._site.step)):
            parts.append(np.where(water[..., None], self._horizon(window), GAP))
            window = np.concatenate([window, parts[-1]], axis=-1)[..., -before:]
        return np.concatenate(parts, axis=-1)[..., :steps]

    def _said(self, past: Vectors) -> Vectors:
        from seadrift.learn.weights import run

        level = level_of(past := past / self._scale)
        return (level + as_vectors(run(self._built, [flagged(past - level), as_pairs(level)]))) * self._scale

    def _learn(self, series: Series, seed: int) -> tuple[Arrays, list[str]]:
        scale = max(float(np.nanstd(series.values)) / 2, _LEAST_SPEED)

        def coded(past: Vectors, ahead: Vectors) -> list[Floats]:
            level = level_of(past)
            return [flagged(past - level), as_pairs(level), as_pairs(ahead - level)]

        after = self._steps("horizon_hours", series.step)
        weights, losses = self._fit(series.values / scale, series.step, after, coded, seed)
        report = training_summary(losses, weights)
        return prefixed("weights", weights) | {"losses": losses, "scale": np.array(scale)}, [report]

    def _fit(
        self, values: Vectors, step: float, after: int, coded: Callable[[Vectors, Vectors], list[Floats]], seed: int
    ) -> tuple[Arrays, Floats]:
        """One network's weights and losses. `coded` makes its inputs and targets from a past and what followed."""
        from seadrift.currents.networks.layers import masked_loss
        from seadrift.learn.loop import Lessons, fit
        from seadrift.learn.weights import build

        def lessons(answers: Bools, turning: bool) -> Lessons:
            windows = Windows(values, answers, self._steps("window_hours", step), after, self.SIDE)

            def take(chosen: Ints, rng: np.random.Generator) -> list[Floats]:
                turns = np.exp(2j * np.pi * turning * rng.random((len(chosen), 1, 1, 1))).astype(np.complex64)
                return coded(*(part * turns for part in windows.take(chosen, rng)))

            if not len(windows.anchors):
                raise SeadriftError("The series has too few times to train a network on; give a longer one.")
            return Lessons(len(windows.anchors), take)

        held = held_out(values, self.settings["validation_share"], int(self.settings["validation_blocks"]))
        parts = lessons(~held, bool(self.settings["turning"])), lessons(held, False)
        checkpoint = Checkpoint(f"{type(self)} {sorted(self.settings.items())} {step} {seed}", [values])
        return fit(
            build(lambda: self._network(step), seed), masked_loss, *parts, Schedule.of(self.settings), seed, checkpoint
        )

    def _steps(self, setting: str, step: float) -> int:
        return max(1, round(self.settings[setting] * HOUR / step))

    def _least_days(self) -> float:
        return 2 * (self.settings["window_hours"] + self.settings["horizon_hours"]) * HOUR / DAY

    def _fixed(self) -> list[int]:
        return [int(self.settings[name]) for name in _FIXED if name in self.settings]

"""`Neural`: all that the PyTorch models share. Their classes import without PyTorch; their networks do not."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Ints, Vectors
from seadrift.fields import Forcing
from seadrift.forecasting.cases import Arrays, Ranges, Settings
from seadrift.forecasting.learned.model import Layout, Learned
from seadrift.forecasting.learned.rollout import Predictor
from seadrift.forecasting.learned.samples import Samples
from seadrift.forecasting.learned.windows import Windows
from seadrift.learn import schedule
from seadrift.learn.checkpoint import Checkpoint
from seadrift.learn.contract import prefixed, under
from seadrift.learn.optional import require_torch
from seadrift.learn.schedule import Schedule, check_losses, training_summary
from seadrift.tracks import Tracks

if TYPE_CHECKING:
    from torch import Tensor, nn

_MEASURED_STEPS = 1_000_000
_STEPS_AT_ONCE = 8192


class Coding(Protocol):
    """What a network sees and says, in NumPy arrays whose first axis is the sample."""

    def inputs(self, windows: Windows) -> Sequence[NDArray[Any]]:
        """The arguments of the network's `forward`."""

    def targets(self, windows: Windows, ahead: Vectors) -> NDArray[Any]:
        """What the loss compares with, from the (n, horizon) velocities that followed."""

    def velocities(self, windows: Windows, outputs: NDArray[Any]) -> Vectors:
        """(n, horizon) m/s."""


class Neural(Learned):
    DEFAULTS: ClassVar[Settings] = {**Learned.DEFAULTS, **asdict(Schedule())}
    RANGES: ClassVar[Ranges] = {**Learned.RANGES, **schedule.RANGES}
    ADJUSTABLE: ClassVar[frozenset[str]] = frozenset({*asdict(Schedule()), "validation_share", "dropout", "seeds"})
    """The settings that may change once a model is trained."""

    @abstractmethod
    def _measure(self, layout: Layout, windows: Windows, ahead: Vectors) -> Arrays:
        """What the coding needs to know of the training data, such as scalings. A warm start keeps the first."""

    @abstractmethod
    def _coding(self, layout: Layout, measured: Arrays) -> Coding:
        """Raises `ValueError` or `KeyError` if the arrays are damaged."""

    @abstractmethod
    def _network(self, layout: Layout) -> "nn.Module":
        """A new network. It is first built on the meta device, so building it must read no tensor's values."""

    def _loss(self, network: "nn.Module", inputs: Sequence["Tensor"], targets: "Tensor") -> "Tensor":
        return (network(*inputs) - targets).square().mean()

    def _varied(
        self, layout: Layout, windows: Windows, ahead: Vectors, rng: np.random.Generator
    ) -> tuple[Windows, Vectors]:
        """A training batch, with any noise or symmetry applied."""
        return windows, ahead

    def fitted(self, tracks: Tracks, forcing: Forcing, seed: int) -> tuple[Self, list[str]]:
        require_torch()
        return super().fitted(tracks, forcing, seed)

    def _learn(self, train: Samples, validation: Samples, seed: int, before: Arrays | None) -> tuple[Arrays, list[str]]:
        from seadrift.learn.loop import Lessons, fit
        from seadrift.learn.weights import build

        layout = Layout(train.names, train.step, train.window, train.horizon)
        network = build(lambda: self._network(layout), seed, under("weights", before) if before else None)
        sample = train.spread(_MEASURED_STEPS // (train.window + train.horizon))
        measured = under("measured", before) if before else self._measure(layout, *train.take(sample))
        coding = self._coding(layout, measured)

        def lessons(samples: Samples) -> Lessons:
            def take(chosen: Ints, rng: np.random.Generator) -> list[NDArray[Any]]:
                windows, ahead = samples.take(chosen)
                if samples is train:
                    windows, ahead = self._varied(layout, windows, ahead, rng)
                return [*coding.inputs(windows), coding.targets(windows, ahead)]

            return Lessons(len(samples), take)

        checkpoint = Checkpoint(
            f"{type(self)} {sorted(self.settings.items())} {layout} {seed} {network}",
            [*vars(train.steps).values(), train.rows, validation.rows, *(before or {}).values()],
        )
        weights, losses = fit(
            network, self._loss, lessons(train), lessons(validation), Schedule.of(self.settings), seed, checkpoint
        )
        fixed = {name: np.array(value) for name, value in self.settings.items() if name not in self.ADJUSTABLE}
        arrays = prefixed("weights", weights) | prefixed("measured", measured) | prefixed("fixed", fixed)
        return arrays | {"losses": losses}, [training_summary(losses, weights)]

    def _predictor(self, layout: Layout, learned: Arrays) -> Predictor:
        require_torch()
        from seadrift.learn.weights import build, run

        if any(self.settings[name] != value for name, value in under("fixed", learned).items()):
            raise ValueError("the settings differ from those of the training")
        check_losses(learned["losses"])
        coding = self._coding(layout, under("measured", learned))
        network = build(lambda: self._network(layout), weights=under("weights", learned))
        size = max(1, _STEPS_AT_ONCE // layout.window)

        def predict(windows: Windows) -> Vectors:
            parts = (windows[start : start + size] for start in range(0, len(windows), size))
            return np.concatenate([coding.velocities(part, run(network, coding.inputs(part))) for part in parts])

        return predict

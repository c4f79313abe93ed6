"""`WindowCnn` and `WindowLstm`. Their classes import without PyTorch; their networks do not."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.learn import schedule
from seadrift.learn.checkpoint import Checkpoint
from seadrift.learn.contract import Ranges, prefixed, under
from seadrift.learn.optional import require_torch
from seadrift.learn.schedule import Schedule, check_losses
from seadrift.screening.detector import Arrays, Settings
from seadrift.screening.paper.model import CHANNELS, Classifier, Examples, WindowDetector
from seadrift.screening.paper.sampling import oversampled

if TYPE_CHECKING:
    from torch import Tensor, nn

_PAPER = Schedule(
    epochs=20, batches=0, batch_size=64, rate=1e-3, patience=8, cosine=False, weight_decay=0.0, averaging=False
)


class WindowNetwork(WindowDetector):
    DEFAULTS: ClassVar[Settings] = {
        **WindowDetector.DEFAULTS,
        **asdict(Schedule(epochs=20, patience=8)),
        "dropout": 0.5,
        "gamma": 1.0,
        "oversample": True,
    }
    RANGES: ClassVar[Ranges] = {
        **WindowDetector.RANGES,
        **schedule.RANGES,
        "dropout": (0, 0.9),
        "gamma": (0, 10),
        "filters": (1, 512),
        "layers": (1, 4),
        "units": (1, 1024),
    }
    PRESETS: ClassVar[Mapping[str, Settings]] = {"paper": {**WindowDetector.PRESETS["paper"], **asdict(_PAPER)}}

    @abstractmethod
    def _network(self) -> "nn.Module": ...

    def _learn(self, inputs: Floats, train: Examples, validation: Examples, seed: int) -> Arrays:
        require_torch()
        from seadrift.learn.loop import Lessons, fit
        from seadrift.learn.weights import build
        from seadrift.screening.paper.networks import focal_loss

        rng = np.random.default_rng(seed)

        # Validation is evened too. Otherwise calling everything normal would beat the first epochs, and be kept.
        def evened(part: Examples) -> Examples:
            return part[oversampled(part.anomalous, rng)] if self.settings["oversample"] else part

        def lessons(part: Examples) -> Lessons:
            def take(chosen: Ints, _: np.random.Generator) -> list[Floats]:
                return [inputs[part.windows[chosen].rows], part.anomalous[chosen].astype(np.float32)]

            return Lessons(len(part.windows), take)

        train, validation = evened(train), evened(validation)
        alpha = 1 - float(train.anomalous.mean())

        def loss(network: "nn.Module", batch: Sequence["Tensor"], anomalous: "Tensor") -> "Tensor":
            return focal_loss(network(*batch), anomalous, alpha, self.settings["gamma"])

        checkpoint = Checkpoint(
            f"{type(self)} {sorted(self.settings.items())} {seed}",
            [inputs, train.windows.first, train.anomalous, validation.windows.first, validation.anomalous],
        )
        network = build(self._network, seed)
        weights, losses = fit(
            network, loss, lessons(train), lessons(validation), Schedule.of(self.settings), seed, checkpoint
        )
        return prefixed("weights", weights) | {"losses": losses}

    def _classifier(self, arrays: Arrays) -> Classifier:
        require_torch()
        from seadrift.learn.weights import build, run

        check_losses(arrays["losses"])
        network = build(self._network, weights=under("weights", arrays))
        return lambda inputs: run(network, [inputs])


class WindowCnn(WindowNetwork):
    """A convolutional network on windows of fixes, taught by DBSCAN."""

    DEFAULTS: ClassVar[Settings] = {**WindowNetwork.DEFAULTS, "filters": 64, "layers": 2}

    def _network(self) -> "nn.Module":
        from seadrift.screening.paper.networks import Cnn

        return Cnn(CHANNELS, int(self.settings["filters"]), int(self.settings["layers"]), self.settings["dropout"])


class WindowLstm(WindowNetwork):
    """An LSTM on windows of fixes, taught by DBSCAN."""

    DEFAULTS: ClassVar[Settings] = {**WindowNetwork.DEFAULTS, "units": 64}

    def _network(self) -> "nn.Module":
        from seadrift.screening.paper.networks import Lstm

        return Lstm(CHANNELS, int(self.settings["units"]), self.settings["dropout"])

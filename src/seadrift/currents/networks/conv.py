"""`Conv`: a small convolutional network."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from seadrift.arrays import Vectors
from seadrift.currents.networks.network import Network
from seadrift.learn.contract import Settings

if TYPE_CHECKING:
    from torch import nn


class Conv(Network):
    """A small convolutional network, which sees each point's last three days and its neighbours'."""

    DEFAULTS: ClassVar[Settings] = {**Network.DEFAULTS, "units": 32, "batch_size": 8, "epochs": 30, "weight_decay": 0.2}
    SIDE = 20

    def _network(self, step: float) -> nn.Module:
        from seadrift.currents.networks.layers import Convolutions

        before, after = self._steps("window_hours", step), self._steps("horizon_hours", step)
        return Convolutions(int(self.settings["units"]), before, after)

    def _horizon(self, window: Vectors) -> Vectors:
        return self._said(window[None])[0]

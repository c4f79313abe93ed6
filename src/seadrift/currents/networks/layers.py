"""The networks. A past is on (sample, row, column, time, 3), as `windows.flagged` gives it."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, gelu, pad

from seadrift.learn.weights import zeroed

_REACHES = (1, 2, 4)  # cells, of each convolution
_NEAR = 5  # cells across


def masked_loss(network: nn.Module, inputs: Sequence[Tensor], targets: Tensor) -> Tensor:
    """The mean squared error on the targets that were observed."""
    known = targets.isfinite()
    return ((network(*inputs) - targets.nan_to_num()) * known).square().sum() / known.sum().clamp(min=1)


class Stack(nn.Module):
    """The layers of Dingli, Guillaumier and Gauci (2024), for the next value of one component at one point."""

    def __init__(self, cell: str, units: int) -> None:
        super().__init__()
        sizes = [3, units, units // 2, units // 2, units // 4]
        self.layers = nn.ModuleList(getattr(nn, cell)(*pair, batch_first=True) for pair in pairwise(sizes))
        self.dropout = nn.Dropout(0.3)
        self.head = nn.Sequential(
            *(nn.Linear(units // 4, units // 4), nn.ReLU(), nn.Dropout(0.3)),
            *(nn.Linear(units // 4, units // 8), nn.ReLU(), nn.Dropout(0.2)),
            nn.Linear(units // 8, 1),
        )

    def forward(self, past: Tensor) -> Tensor:
        values = past.flatten(0, -3)
        for k, layer in enumerate(self.layers):
            values = layer(self.dropout(values) if k else values)[0]
        return self.head(values[:, -1])[:, 0]


class Rolled(nn.Module):
    """Reads one point's past, then says a step at a time, each of which it reads in turn."""

    def __init__(self, cell: str, units: int, steps: int) -> None:
        super().__init__()
        self.steps = steps
        self.layer = getattr(nn, cell)(5, units, batch_first=True)
        self.head = nn.Sequential(nn.Linear(units, units), nn.ReLU(), zeroed(nn.Linear(units, 2)))

    def forward(self, past: Tensor, level: Tensor) -> Tensor:
        values, state, said = torch.cat([past, level.expand(*past.shape[:-1], 2)], -1).flatten(0, 2), None, []
        rest = pad(level.flatten(0, 2), (1, 0), value=-1.0)  # a flag of its own tells a forecast from an observation
        for _ in range(self.steps):
            hidden, state = self.layer(values, state)
            said.append(self.head(hidden[:, -1:]))
            values = torch.cat([said[-1], rest], -1)
        return torch.cat(said, 1).unflatten(0, past.shape[:3])


class Convolutions(nn.Module):
    """Condenses each point's past, mixes it with its neighbours', and says every step at once."""

    def __init__(self, units: int, before: int, steps: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(3 * before + 2, units, 1)
        self.mixers = nn.ModuleList(nn.Conv2d(units, units, 3, padding=reach, dilation=reach) for reach in _REACHES)
        self.last = zeroed(nn.Conv2d(units, 2 * steps, 1))

    def forward(self, past: Tensor, level: Tensor) -> Tensor:
        near = avg_pool2d(past.flatten(3).permute(0, 3, 1, 2), _NEAR, 1, _NEAR // 2).permute(0, 2, 3, 1)
        near = near.unflatten(3, (-1, 3))
        # A gap takes the mean of its neighbours, and keeps its flag.
        borrowed = near * ((1 - past[..., 2:]) / (near[..., 2:] + 0.02))
        borrowed[..., 2] = 0
        values = self.first(torch.cat([(past + borrowed).flatten(3), level.flatten(3)], -1).permute(0, 3, 1, 2))
        for mixer in self.mixers:
            values = values + mixer(gelu(values))
        return self.last(values).permute(0, 2, 3, 1).unflatten(3, (-1, 2))

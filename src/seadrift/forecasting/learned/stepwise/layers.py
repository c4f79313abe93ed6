"""The stepwise networks in PyTorch. A body turns (n, steps, channels) into (n, width)."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from seadrift.forecasting.cases import Settings
from seadrift.learn.weights import zeroed

Body = tuple[list[nn.Module], int]
"""Layers, and the width of what they give."""
BodyMaker = Callable[[Settings, int, int], Body]
"""From the settings, and the numbers of steps and channels."""


class Network(nn.Module):
    """(n, window, channels) to (n, horizon, 2)."""

    def __init__(self, body: BodyMaker, settings: Settings, channels: list[str], window: int, horizon: int) -> None:
        super().__init__()
        self.horizon, self.sigmoid = horizon, bool(settings["min_max"])
        unseen = ["_v", "_u"] if settings["per_component"] else [None]
        picks = [_Channels([name[-2:] != ending for name in channels]) for ending in unseen]
        outputs, group = 2 * horizon // len(unseen), int(settings["group"])
        self.seen, self.parts = nn.ModuleList(picks), nn.ModuleList()
        for seen in picks:
            layers, width = body(settings, math.ceil(window / group), group * seen.count)
            self.parts.append(nn.Sequential(_Grouped(group), *layers, *_head(settings, width, outputs)))
        self.vectors = _Channels([name.endswith(("_u", "_v")) for name in channels])
        self.shortcut = zeroed(nn.Linear(window * self.vectors.count, 2 * horizon)) if settings["shortcut"] else None

    def forward(self, steps: Tensor) -> Tensor:
        parts = [
            part(seen(steps)).view(len(steps), self.horizon, -1)
            for part, seen in zip(self.parts, self.seen, strict=True)
        ]
        outputs = torch.cat(parts, dim=-1)
        if self.shortcut is not None:
            outputs = outputs + self.shortcut(self.vectors(steps).flatten(1)).view_as(outputs)
        return outputs.sigmoid() if self.sigmoid else outputs


def path_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """The mean distance from the true path over each lead, as a speed. Unlike a square, it shrugs off bad fixes."""
    leads = torch.arange(1, outputs.shape[1] + 1, device=outputs.device)
    return (torch.linalg.vector_norm((outputs - targets).cumsum(1), dim=-1) / leads).mean()


def hybrid(convolution: bool, cell: str | None, attention: bool = False) -> BodyMaker:
    """Any of a convolution, a two-way recurrent layer and attention, in that order, and then flattened."""

    def body(settings: Settings, steps: int, width: int) -> Body:
        layers: list[nn.Module] = []
        if convolution:
            layers.append(_Convolution(width, width := int(settings["filters"]), int(settings["kernel"])))
        if cell:
            layers.append(_Recurrent(cell, width, int(settings["units"]), two_way=True))
            width = 2 * int(settings["units"])
        layers.append(nn.Dropout(settings["dropout"]))
        return [*layers, *([_Attention(width)] if attention else []), nn.Flatten()], steps * width

    return body


def recurrent(cell: str) -> BodyMaker:
    def body(settings: Settings, steps: int, width: int) -> Body:
        units = int(settings["units"])
        return [_Recurrent(cell, width, units, two_way=False), _Last(), nn.Dropout(settings["dropout"])], units

    return body


def transformer(settings: Settings, steps: int, width: int) -> Body:
    units, dropout = int(settings["units"]), settings["dropout"]
    blocks = [
        nn.TransformerEncoderLayer(units, math.gcd(units, 4), 2 * units, 0.0, batch_first=True, norm_first=True)
        for _ in range(int(settings["layers"]))
    ]
    return [nn.Linear(width, units), _Placed(), *blocks, nn.Dropout(dropout), nn.Flatten()], steps * units


def dense(settings: Settings, steps: int, width: int) -> Body:
    layers: list[nn.Module] = [nn.Flatten()]
    widths = [steps * width] + [int(settings["units"])] * int(settings["layers"])
    for before, after in pairwise(widths):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(settings["dropout"])]
    return layers, widths[-1]


BODIES: dict[str, BodyMaker] = {
    "cnn-bigru-attention": hybrid(convolution=True, cell="GRU", attention=True),
    "cnn-bigru": hybrid(convolution=True, cell="GRU"),
    "cnn": hybrid(convolution=True, cell=None),
    "bigru": hybrid(convolution=False, cell="GRU"),
    "bilstm": hybrid(convolution=False, cell="LSTM"),
    "transformer": transformer,
    "dnn": dense,
    "rnn": recurrent("RNN"),
    "lstm": recurrent("LSTM"),
}


def _head(settings: Settings, width: int, outputs: int) -> Sequence[nn.Module]:
    if hidden := int(settings["head_units"]):
        return [nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, outputs)]
    return [nn.Linear(width, outputs)]


class _Channels(nn.Module):
    """Picks some. The index moves with the network, where a list would be sent to a GPU at every call."""

    index: Tensor

    def __init__(self, chosen: list[bool]) -> None:
        super().__init__()
        self.count = sum(chosen)
        index = torch.tensor([k for k, wanted in enumerate(chosen) if wanted], dtype=torch.long)
        self.register_buffer("index", index, persistent=False)

    def forward(self, steps: Tensor) -> Tensor:
        return steps[..., self.index]


class _Grouped(nn.Module):
    """Sets so many steps side by side as one, which shortens the sequence and loses nothing."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def forward(self, steps: Tensor) -> Tensor:
        padded = nn.functional.pad(steps, (0, 0, -steps.shape[1] % self.size, 0))
        return padded.reshape(len(steps), -1, self.size * steps.shape[2])


class _Convolution(nn.Conv1d):
    """Along time, padded to the same length."""

    def forward(self, steps: Tensor) -> Tensor:
        size = self.kernel_size[0]
        return super().forward(nn.functional.pad(steps.mT, ((size - 1) // 2, size // 2))).relu().mT


class _Recurrent(nn.Module):
    def __init__(self, cell: str, width: int, units: int, two_way: bool) -> None:
        super().__init__()
        self.cells = getattr(nn, cell)(width, units, batch_first=True, bidirectional=two_way)

    def forward(self, steps: Tensor) -> Tensor:
        return self.cells(steps)[0]


class _Last(nn.Module):
    def forward(self, steps: Tensor) -> Tensor:
        return steps[:, -1]


class _Attention(nn.Module):
    """Weights each step by a softmax of its score (Song et al. 2024, equations 25 and 26)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))

    def forward(self, steps: Tensor) -> Tensor:
        return steps * self.score(steps).softmax(dim=1)


class _Placed(nn.Module):
    """Adds sines of each step's place in the window."""

    def forward(self, steps: Tensor) -> Tensor:
        place, channel = (torch.arange(size, device=steps.device) for size in steps.shape[1:])
        angle = place[:, None] / 10_000 ** (channel // 2 * 2 / len(channel))
        return steps + torch.sin(angle + channel % 2 * math.pi / 2)

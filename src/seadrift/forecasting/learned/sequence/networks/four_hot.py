"""TrAISformer's tokens: a class for each of east, north, speed and course."""

import torch
from torch import Tensor, nn


class FourHot(nn.Module):
    """A state is (…, 4): a place within ±1, and a velocity within the unit circle. What lies outside is clipped."""

    counts: Tensor

    def __init__(self, width: int, bins: tuple[int, int, int, int]) -> None:
        super().__init__()
        self.bins = bins
        self.register_buffer("counts", torch.tensor(bins), persistent=False)
        self.tables = nn.ParameterList(_waves(count, (width + k) // 4, circular=k == 3) for k, count in enumerate(bins))

    def classes(self, states: Tensor) -> Tensor:
        """(…, 4), as fractions: class k holds k - 0.5 to k + 0.5."""
        east, north = states[..., 2:].unbind(-1)
        polar = torch.stack([east.hypot(north), north.atan2(east) / (2 * torch.pi) + 0.5], -1)
        shares = torch.cat([(states[..., :2] + 1) / 2, polar], -1).clamp(1e-4, 1 - 1e-4)
        return shares * self.counts - 0.5

    def forward(self, states: Tensor) -> Tensor:
        classes = self.classes(states).round().long().unbind(-1)
        return torch.cat([nn.functional.embedding(*pair) for pair in zip(classes, self.tables, strict=True)], -1)

    def loss(self, logits: Tensor, states: Tensor) -> Tensor:
        """Cross-entropy with the true classes blurred, so that a near miss costs less than a far one."""
        total = logits.new_zeros(())
        for k, (part, true) in enumerate(
            zip(logits.split(self.bins, -1), self.classes(states).unbind(-1), strict=True)
        ):
            apart = (torch.arange(self.bins[k], device=part.device) - true[..., None]).abs()
            if k == 3:
                apart = apart.minimum(self.bins[k] - apart)
            blurred = (-apart.clamp(max=8).square()).softmax(-1)  # the limit keeps out denormal numbers, which are slow
            total = total - (blurred * part.log_softmax(-1)).sum(-1).mean()
        return total

    def mean(self, logits: Tensor) -> Tensor:
        """The state that is expected."""
        east, north, speed, course = (part.softmax(-1) for part in logits.split(self.bins, -1))
        east, north, speed = (chances @ _centres(chances) for chances in (east, north, speed))
        angle = 2 * torch.pi * (_centres(course) - 0.5)
        return torch.stack(
            [2 * east - 1, 2 * north - 1, speed * (course @ angle.cos()), speed * (course @ angle.sin())], -1
        )


def _centres(chances: Tensor) -> Tensor:
    return (torch.arange(chances.shape[-1], device=chances.device) + 0.5) / chances.shape[-1]


def _waves(count: int, width: int, circular: bool) -> nn.Parameter:
    """Embeddings in which neighbouring classes start alike, which a few tracks would be slow to teach."""
    column = torch.arange(width)
    angle = (1 + circular) * torch.pi * (torch.arange(count)[:, None] + 0.5) / count * (1 + column // 2)
    return nn.Parameter((angle + torch.pi / 2 * (column % 2)).cos() / (1 + column // 2))

"""The training loop that serves every network."""

import copy
import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from seadrift.arrays import Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.learn.checkpoint import Checkpoint
from seadrift.learn.contract import prefixed, under
from seadrift.learn.device import training_device
from seadrift.learn.schedule import Schedule
from seadrift.learn.weights import Weights, load_weights, seeded, tensors, weights_of
from seadrift.progress import progress

_LEAST_VALIDATED, _MOST_VALIDATED = 256, 4096
_LONGEST_AVERAGE = 500  # batches
_BETWEEN_CHECKS = 50  # batches: to read a loss is to wait for the GPU, which could be working ahead
_LEAST_CHECKPOINT_GAP = 1.0  # seconds, or short epochs would spend their time on the disk
_log = logging.getLogger("seadrift")


@dataclass(frozen=True)
class Lessons:
    count: int
    take: Callable[[Ints, np.random.Generator], Sequence[NDArray[Any]]]
    """The network's inputs for those samples, and then their targets. Any noise comes from the generator."""


Loss = Callable[[nn.Module, Sequence[Tensor], Tensor], Tensor]
"""The mean loss of a network on inputs and targets."""


def fit(
    network: nn.Module,
    loss: Loss,
    train: Lessons,
    validation: Lessons,
    schedule: Schedule,
    seed: int,
    checkpoint: Checkpoint,
) -> tuple[Weights, Floats]:
    """The weights that did best on validation, which may be the first, and the (1 + epochs, 2) losses.

    The losses are of training and of validation; the first row is before any training.
    """
    run = _Run(network, loss, train, validation, schedule, seed)
    if state := checkpoint.read():
        run.restore(state)
        _log.warning("Resuming an interrupted training after epoch %d.", len(run.losses) - 1)
    else:
        run.losses.append([math.nan, run.validate()])
    saved = -math.inf
    try:
        with progress("Training", 1) as advance:
            while not run.is_over():
                run.epoch(advance)
                if run.is_over() or time.monotonic() > saved + _LEAST_CHECKPOINT_GAP:
                    checkpoint.write(run.state())
                    saved = time.monotonic()
    except KeyboardInterrupt:
        _log.warning("Interrupted; run the same command to resume.")
        raise
    first, last = run.losses[0][1], run.losses[-1][0]
    if not np.isfinite(run.losses[-1]).all() or (run.best_epoch == 0 and last > 10 * first + 1):
        checkpoint.remove()
        raise SeadriftError(
            f"Training diverged by epoch {len(run.losses) - 1}, as the loss went from {first:.3g} to "
            f"{last:.3g}; set a rate below {schedule.rate:g}."
        )
    checkpoint.finish()
    return run.best, np.array(run.losses)


class _Run:
    """An epoch's random numbers follow from the seed and its number, so the state need not hold them."""

    def __init__(
        self, network: nn.Module, loss: Loss, train: Lessons, validation: Lessons, schedule: Schedule, seed: int
    ) -> None:
        self.loss, self.train, self.schedule, self.seed = loss, train, schedule, seed
        self.device = training_device(schedule.use_gpu)
        # Copied before it is moved, as moving packs recurrent weights into the one block that cuDNN needs.
        self.kept = (copy.deepcopy(network) if schedule.averaging else network).to(self.device)
        self.network = network.to(self.device)
        options: dict[str, Any] = {"lr": schedule.rate, "weight_decay": schedule.weight_decay}
        self.optimiser = (
            torch.optim.NAdam(network.parameters(), decoupled_weight_decay=True, foreach=True, **options)
            if schedule.nadam
            else torch.optim.AdamW(network.parameters(), fused=True, **options)
        )
        self.per_epoch = min(train.count, schedule.batches * schedule.batch_size or train.count)
        # A quarter as many samples as an epoch has, and no gradients, make validation under a tenth of the time.
        count = min(validation.count, int(np.clip(self.per_epoch // 4, _LEAST_VALIDATED, _MOST_VALIDATED)))
        chosen, rng = np.linspace(0, validation.count - 1, count).astype(int), np.random.default_rng(seed)
        self.held_out = [tensors(validation.take(part, rng), self.device) for part in self._batches(chosen)]
        self.losses: list[list[float]] = []
        self.best = weights_of(network)
        self.began, self.shown = time.process_time(), 0.0

    @property
    def best_epoch(self) -> int:
        return int(np.argmin(np.nan_to_num(np.array(self.losses)[:, 1], nan=np.inf)))

    def is_over(self) -> bool:
        done = len(self.losses) - 1
        stale = 0 < self.schedule.patience <= done - self.best_epoch
        return done > 0 and (stale or self._share(done) >= 1 or not np.isfinite(self.losses[-1]).all())

    def epoch(self, advance: Callable[[float], None]) -> None:
        done = len(self.losses) - 1
        rng = np.random.default_rng([self.seed, done + 1])
        batches = self._batches(rng.choice(self.train.count, self.per_epoch, replace=False))
        losses: list[Tensor] = []
        pairs = list(zip(self.kept.state_dict().values(), self.network.state_dict().values(), strict=True))
        self.network.train()
        with seeded(self.seed, done + 1, device=self.device), torch.enable_grad():
            for k, chosen in enumerate(batches):
                share = self._share(done + k / len(batches))
                if k and (share >= 1 or (k % _BETWEEN_CHECKS == 0 and not losses[-1].isfinite())):
                    break
                advance(share - self.shown)
                self.shown = share
                losses.append(self._step(tensors(self.train.take(chosen, rng), self.device), share))
                if self.schedule.averaging:
                    _blend(pairs, 1 / min(1 + (done * len(batches) + k) / 10, _LONGEST_AVERAGE))
        self.losses.append([float(np.mean(torch.stack(losses).tolist())), self.validate()])
        if self.best_epoch == done + 1:
            self.best = weights_of(self.kept)

    def validate(self) -> float:
        self.kept.eval()
        with seeded(self.seed, device=self.device), torch.no_grad():
            losses = [self.loss(self.kept, inputs, targets) for *inputs, targets in self.held_out]
        return float(np.average(torch.stack(losses).tolist(), weights=[len(batch[-1]) for batch in self.held_out]))

    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"losses": self.losses, "cpu_seconds": time.process_time() - self.began}
        for k, moments in self.optimiser.state_dict()["state"].items():
            state |= {f"optimiser/{k}/{name}": value.cpu().numpy() for name, value in moments.items()}
        for name, weights in ("last", weights_of(self.network)), ("kept", weights_of(self.kept)), ("best", self.best):
            state |= prefixed(name, weights)
        return state

    def restore(self, state: Weights) -> None:
        self.losses, self.best = state["losses"].tolist(), under("best", state)
        self.began -= float(state["cpu_seconds"])
        load_weights(self.network, under("last", state))
        load_weights(self.kept, under("kept", state))
        moments: dict[int, dict[str, Tensor]] = {}
        for key, array in under("optimiser", state).items():
            k, name = key.split("/")
            moments.setdefault(int(k), {})[name] = torch.tensor(array)
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})

    def _step(self, batch: Sequence[Tensor], share_done: float) -> Tensor:
        self.optimiser.param_groups[0]["lr"] = self.schedule.rate_at(share_done)
        self.optimiser.zero_grad()
        loss = self.loss(self.network, batch[:-1], batch[-1])
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        self.optimiser.step()
        return loss.detach()

    def _share(self, epochs: float) -> float:
        return self.schedule.share_done(epochs, time.process_time() - self.began)

    def _batches(self, chosen: Ints) -> list[Ints]:
        return np.array_split(chosen, math.ceil(len(chosen) / self.schedule.batch_size))


def _blend(pairs: Sequence[tuple[Tensor, Tensor]], share: float) -> None:
    means, latests = zip(*(pair for pair in pairs if pair[0].is_floating_point()), strict=True)
    torch._foreach_lerp_(means, latests, share)  # on a GPU, one kernel for them all
    for mean, latest in pairs:
        if not mean.is_floating_point():
            mean.copy_(latest)

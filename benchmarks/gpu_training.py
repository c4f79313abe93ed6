"""Train every network briefly on the CPU and on a GPU, on synthetic data, and time some in examples a second.

    python benchmarks/gpu_training.py

Each network is taken as its model hands it to the training loop, so no coast, file or compiled kernel is needed.
The times are of the whole loop: cutting windows on the CPU, copying them, and validating.
"""

import argparse
import copy
import sys
import time
from dataclasses import replace
from unittest import mock

import numpy as np
import torch

import seadrift as sd
from seadrift.currents.series import Series
from seadrift.forecasting.learned.samples import Samples, Steps
from seadrift.learn import loop
from seadrift.learn.device import training_on
from seadrift.screening.paper.model import CHANNELS, Examples
from seadrift.screening.paper.windows import Windows

NETWORKS = [
    (family, name)
    for family in ("tracks", "currents", "screen")
    for name in sd.models(family)
    if "use_gpu" in sd.load_model(name, family=family).settings
]
# Family, name, preset and batch size.
TIMED = [
    ("tracks", "cnn-bigru-attention", None, 128),
    ("tracks", "cnn-bigru-attention", None, 2048),
    ("tracks", "dbasformer", None, 64),
    ("tracks", "dbasformer", "paper", 32),
    ("currents", "conv", None, 8),
    ("currents", "point-lstm", "paper", 64),
    ("screen", "window-cnn", None, 2048),
]
PRESETS = [("tracks", name) for name in ("cnn-bigru-attention", "lstm", "traisformer")]
HOUR = 3600.0


class Handed(Exception):
    """Carries the arguments of the training loop."""


def lesson(family, name, preset=None):
    """The network, its loss, its training and validation data, and its schedule."""
    model = sd.load_model(name, family=family, preset=preset).forecaster

    def hand_over(*arguments):
        raise Handed(*arguments[:5])

    try:
        with mock.patch.object(loop, "fit", hand_over):
            {"tracks": on_tracks, "currents": on_currents, "screen": on_fixes}[family](model, np.random.default_rng(0))
    except Handed as handed:
        return handed.args


def on_tracks(model, rng, drifters=16, hours=600):
    """Each has a steady drift, an inertial swing and 2% of a wind."""
    track, hour = (each.ravel() for each in np.indices((drifters, hours)))
    steady, swing, gust = rng.normal(0, 0.15, (3, drifters, 2)) @ [1, 1j]
    wind = 40 * gust[track] * np.exp(2j * np.pi * hour / 100)
    velocity = steady[track] + swing[track] * np.exp(-2j * np.pi * hour / 19) + 0.02 * wind
    place = velocity.reshape(drifters, hours).cumsum(1).ravel() * HOUR / 1e5 + (-30 + 35j)
    gap, features = np.where(hour == hours - 1, np.inf, 1), np.c_[wind.real, wind.imag]
    steps = Steps(track, track * hours, 1.7e9 + HOUR * hour, place.real, place.imag, velocity, gap, features)
    lengths = int(model.settings["window"]) or 48, int(model.settings["horizon"]) or 24
    model._learn(*Samples.of(steps, ["wind_u", "wind_v"], HOUR, *lengths).split(0.15)[:2], 0, None)


def on_currents(model, rng, side=10):
    values = (
        0.1 + 0.2 * np.exp(-2j * np.pi * np.arange(720) / 19)[:, None, None] + rng.normal(0, 0.02, (720, side, side))
    )
    model._learn(Series(np.arange(side) / 5 - 30, np.arange(side) / 5 + 35, 1.7e9, HOUR, values.astype("complex64")), 0)


def on_fixes(model, rng, count=20_000):
    """Noise, with a spike in one fix of fifty."""
    spiked, windows = rng.random(count) < 0.02, Windows(None, 10, np.arange(count - 10))
    inputs, every = rng.normal(size=(count, CHANNELS)) + 5 * spiked[:, None], Examples(windows, windows.holding(spiked))
    model._learn(inputs, every[: count * 4 // 5], every[count * 4 // 5 :], 0)


def trained(taught, device, **changes):
    """The losses, the seconds and the examples seen."""
    network, loss, train, validation, schedule = taught
    schedule, seen = replace(schedule, patience=0, **changes), []

    def take(chosen, rng):
        seen.append(len(chosen))
        return train.take(chosen, rng)

    few = replace(validation, count=min(validation.count, 2 * schedule.batch_size))
    network, began = copy.deepcopy(network), time.perf_counter()
    with training_on(device):
        _, losses = loop.fit(network, loss, replace(train, take=take), few, schedule, 0, mock.Mock(read=dict))
    return losses, time.perf_counter() - began, sum(seen)


def check(family, name, preset, device):
    """Whether it starts from the CPU's loss, and comes down about as far. Dropout differs between devices."""
    taught = lesson(family, name, preset)
    cpu, gpu = (trained(taught, each, epochs=1, batches=16)[0][:, 1] for each in ("cpu", device))
    alike = np.isclose(gpu[0], cpu[0], rtol=0.01) and abs(gpu[1] - cpu[1]) < 0.5 * abs(cpu[0] - cpu[1]) + 0.02 * cpu[0]
    label = f"{name} {preset or ''}"
    print(f"{label:28}{cpu[0]:9.4f}{cpu[1]:9.4f}{gpu[0]:9.4f}{gpu[1]:9.4f}  {'' if alike else 'UNLIKE'}", flush=True)
    return alike


def speed(taught, device, batch_size, seconds):
    """Examples a second, in as many batches as a warm trial shows will fill the time."""
    for batches in 1, 3:
        trial = trained(taught, device, epochs=1, batches=batches, batch_size=batch_size)[1] / batches
    epochs = -(-(batches := max(3, int(seconds / trial))) * batch_size // taught[2].count)
    _, taken, seen = trained(taught, device, epochs=epochs, batches=batches // epochs, batch_size=batch_size)
    return seen / taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cpu checks the script where there is no GPU")
    parser.add_argument("--threads", type=int, default=4, help="of the CPU")
    parser.add_argument("--seconds", type=float, default=0.7, help="for each timing")
    given, began = parser.parse_args(), time.perf_counter()
    torch.set_num_threads(given.threads)
    with training_on(given.device):
        name = torch.cuda.get_device_name() if given.device == "cuda" else "no GPU"
    print(f"PyTorch {torch.__version__}, {name}, {given.threads} CPU threads. Synthetic data.\n")
    print(f"{'Validation loss, 16 batches':28}{'cpu from':>9}{'to':>9}{given.device + ' from':>9}{'to':>9}")
    passed = []
    for each in [(*each, None) for each in NETWORKS] + [(*each, "paper") for each in PRESETS]:
        try:
            passed.append(check(*each, given.device))
        except Exception as error:  # one run should show every network's faults
            print(f"{each[1]} {each[2] or ''} FAILED: {error!r}")
            passed.append(False)
    print(f"\n{'Examples a second':28}{'batch':>9}{'cpu':>9}{given.device:>9}{'ratio':>9}")
    for family, name, preset, size in TIMED:
        taught, label = lesson(family, name, preset), f"{name} {preset or ''}"
        cpu, gpu = (speed(taught, device, size, given.seconds) for device in ("cpu", given.device))
        print(f"{label:28}{size:9}{cpu:9,.0f}{gpu:9,.0f}{gpu / cpu:9.1f}", flush=True)
    print(f"\n{sum(passed)} of {len(passed)} train as on the CPU. It took {time.perf_counter() - began:.0f} s.")
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())

"""Particle-steps a second on a GPU and on the same machine's cores, in a synthetic sea off Portugal.

RK4 at 10-minute steps for 72 h, warm, from arrays in memory to arrays in memory. `In the kernel` leaves out the host's
share: reading windows, copying, and keeping the snapshots.
"""

import argparse
import time

import numba
import numpy as np
from numba import cuda

from seadrift.engine import Noise, Particles, advect
from seadrift.engine.devices import cuda as gpu
from seadrift.fields import Field, Forcing
from seadrift.geo import distance
from seadrift.times import HOUR, from_seconds

START, STEPS = 1704067200.0, 432


def eddies(spacing, speed, seed):
    """Drifting waves of 50 to 400 km, every three hours."""
    lon, lat, hours = np.arange(-42, -8, spacing), np.arange(25, 50, spacing), np.arange(0, 73, 3.0)
    random, velocity = np.random.default_rng(seed), 0
    for _ in range(16):
        k = 2 * np.pi / random.uniform(0.5, 4) * np.exp(2j * np.pi * random.random())
        phase = k.real * lon + k.imag * lat[:, None] + random.uniform(0, 7) + hours[:, None, None] / 40
        velocity = velocity + 1j * k / abs(k) * np.cos(phase) * speed / 8**0.5
    return Field.from_arrays(lon, lat, from_seconds(START + HOUR * hours), velocity.real, velocity.imag)


class KernelClock:
    """Wraps each launch in a pair of the GPU's own events."""

    def __init__(self):
        self.seconds, self._kernel_for, gpu.kernel_for = 0.0, gpu.kernel_for, self.kernel_for

    def kernel_for(self, slots):
        self._kernel = self._kernel_for(slots)
        return self

    def __getitem__(self, shape):
        def launch(*arguments):
            began, ended = cuda.event(), cuda.event()
            began.record()
            self._kernel[shape](*arguments)
            ended.record()
            ended.synchronize()
            self.seconds += began.elapsed_time(ended) / 1000

        return launch


def run(job, count, every, device):
    forcing, gains, rules = job
    east, north = np.random.default_rng(1).random((2, count))
    particles = Particles(-39 + 30 * east, 28 + 19 * north, gains=gains)
    began = time.perf_counter()
    for last in advect(particles, forcing, START, STEPS, 600, every=every, device=device, **rules):  # noqa: B007
        pass
    return time.perf_counter() - began, last


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--particles", type=int, nargs="+", default=[1_000_000, 10_000_000])
    counts = parser.parse_args().particles
    current, wind, kernel = eddies(1 / 12, 0.3, 0), eddies(0.5, 7.0, 1), KernelClock()
    jobs = {
        "Currents": (Forcing(current), (1, 0, 0), {"coast": "none"}),
        "With coast, wind and diffusion": (Forcing(current, wind), (1, 0.02, 0), {"noise": Noise(10.0)}),
    }
    print(
        f"{cuda.get_current_device().name} beside {numba.config.NUMBA_NUM_THREADS} cores; billions of steps a second\n"
    )
    print(
        "| Run | Particles | Output every | CPU | GPU | In the kernel | Metres apart: median, 99.9% |\n"
        + "|---" * 7
        + "|"
    )
    for name, job in jobs.items():
        first = {device: run(job, 1000, STEPS, device)[0] for device in ("cpu", "cuda")}
        for count in counts:
            for hours in 6, 72:
                cpu, here = run(job, count, 6 * hours, "cpu")
                kernel.seconds = 0.0
                whole, there = run(job, count, 6 * hours, "cuda")
                rates = " | ".join(f"{count * STEPS / seconds / 1e9:.2f}" for seconds in (cpu, whole, kernel.seconds))
                apart = np.quantile(distance(here.lon, here.lat, there.lon, there.lat), [0.5, 0.999])
                print(f"| {name} | {count:,} | {hours} h | {rates} | {apart[0]:.2g}, {apart[1]:.2g} |", flush=True)
        print(f"| The first GPU run took {first['cuda']:.0f} s |")


if __name__ == "__main__":
    main()

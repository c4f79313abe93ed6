"""Where the stepper runs: on the CPU's cores, or on a GPU."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib import import_module
from importlib.util import find_spec

from seadrift.arrays import Ints
from seadrift.engine.kernels.block import Clock, State
from seadrift.engine.kernels.stepper import Sea
from seadrift.engine.trail import Trail
from seadrift.errors import SeadriftError, unknown_name

DEVICES = ("cpu", "cuda")

Advance = Callable[[Sea, int, int, Ints, Trail], None]
"""`kernels.stepper.advance` for one run: given the sea, the first and last step, the chosen particles and the trail."""


def check_device(device: str, with_behaviour: bool) -> None:
    if device not in DEVICES:
        raise unknown_name("device", device, DEVICES)
    if device == "cpu":
        return
    if with_behaviour:
        raise SeadriftError("A behaviour runs only on the CPU; leave out --device or --behaviour.")
    if not find_spec("numba_cuda"):
        raise SeadriftError(
            "--device cuda needs numba-cuda; run `pip install 'seadrift[cuda13]'`, with cuda12 for a driver before 580."
        )
    from numba import cuda

    if not cuda.is_available():
        raise SeadriftError("--device cuda found no NVIDIA GPU with a working driver and toolkit; leave out --device.")


def stepper_on(device: str, state: State, clock: Clock) -> AbstractContextManager[Advance]:
    """Between calls, `state` may be read but not written."""
    return import_module(f"{__name__}.{device}").stepper(state, clock)

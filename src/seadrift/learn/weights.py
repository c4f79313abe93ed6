"""Networks as plain arrays, and built or run without touching PyTorch's global state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from seadrift.errors import SeadriftError

Weights = Mapping[str, NDArray[Any]]
Builder = Callable[[], nn.Module]

_MOST_WEIGHTS = 50_000_000


@contextmanager
def seeded(*key: int, device: str = "cpu") -> Iterator[None]:
    """Inside, PyTorch's random numbers follow from the key alone. Outside, they go on as if it had never run."""
    seed = int(np.random.default_rng(key).integers(2**63))
    with torch.random.fork_rng([] if device == "cpu" else [torch.cuda.current_device()]):
        torch.default_generator.manual_seed(seed)
        if device != "cpu":
            torch.cuda.manual_seed(seed)
        yield


def build(builder: Builder, seed: int = 0, weights: Weights | None = None) -> nn.Module:
    """A new network, or one with these weights. Raises `ValueError` if they misfit, before taking any memory."""
    with torch.device("meta"):
        shapes = {name: tuple(value.shape) for name, value in builder().state_dict().items()}
    if weights is not None:
        if shapes != {name: array.shape for name, array in weights.items()}:
            raise ValueError("the weights do not fit the network")
        if not all(
            array.dtype in (np.float32, np.int64, bool) and np.isfinite(array).all() for array in weights.values()
        ):
            raise ValueError("the weights are damaged")
    if (count := sum(int(np.prod(shape)) for shape in shapes.values())) > _MOST_WEIGHTS:
        raise SeadriftError(
            f"The network would have {count:,} weights, and the limit is {_MOST_WEIGHTS:,}; "
            "set smaller layers, or a shorter window or horizon."
        )
    with seeded(seed):
        network = builder()
    if weights is not None:
        load_weights(network, weights)
    return network.eval()


def zeroed(layer: nn.Module) -> nn.Module:
    """So that training starts from the forecast that the layer's output is added to."""
    for weights in layer.parameters():
        nn.init.zeros_(weights)
    return layer


def weights_of(network: nn.Module) -> dict[str, NDArray[Any]]:
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def load_weights(network: nn.Module, weights: Weights) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def tensors(arrays: Sequence[NDArray[Any]], device: str = "cpu") -> list[Tensor]:
    """Floats of any width become float32."""
    packed = (np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else None) for array in arrays)
    return [torch.from_numpy(array).to(device, non_blocking=True) for array in packed]


def run(network: nn.Module, inputs: Sequence[NDArray[Any]]) -> NDArray[Any]:
    with torch.no_grad():
        return network(*tensors(inputs)).numpy()

"""Where networks are trained. It needs no PyTorch until a GPU is asked about."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from seadrift.errors import SeadriftError, unknown_name
from seadrift.learn.optional import require_torch

DEVICES = ("cpu", "cuda")

_asked: ContextVar[str | None] = ContextVar("device", default=None)


def checked_device(device: str | None, has_network: bool) -> str | None:
    """Whether this machine has it is left to `training_on`, as another machine may do the training."""
    if device is None:
        return None
    if device.lower() not in DEVICES:
        raise unknown_name("device", device, DEVICES)
    if device.lower() == "cuda" and not has_network:
        raise SeadriftError(
            "Only neural networks are trained on a GPU, and none is to be trained here; leave out --device, or "
            "choose one with --model."
        )
    return device.lower()


def require_device(device: str | None) -> None:
    if device == "cuda":
        require_torch()
        import torch

        if not torch.cuda.is_available():
            cause, remedy = (
                ("PyTorch finds no NVIDIA GPU", "check the driver with `nvidia-smi`")
                if torch.version.cuda
                else (f"PyTorch {torch.__version__} was built without CUDA", "install a build that has it")
            )
            raise SeadriftError(f"Cannot train on cuda, as {cause}; {remedy}, or leave out --device.")


@contextmanager
def training_on(device: str | None) -> Iterator[None]:
    """Inside, networks are trained on that device. With none, each follows its setting `use_gpu`."""
    require_device(device)
    token = _asked.set(device)
    try:
        yield
    finally:
        _asked.reset(token)


def training_device(use_gpu: bool) -> str:
    import torch

    return _asked.get() or ("cuda" if use_gpu and torch.cuda.is_available() else "cpu")

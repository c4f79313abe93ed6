"""Numba's disk cache, made safe for kernels that span several files, and quicker to load."""

import hashlib
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime.nrt import rtsys


def fingerprint(*patterns: str) -> bytes:
    """Of the package's source files that match."""
    paths = sorted(path for pattern in patterns for path in Path(__file__).parent.glob(pattern))
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).digest()


def cached_kernel(function: Callable[..., Any], sources: bytes, options: Mapping[str, Any]) -> Any:
    """Compile on first use, and again only when the `fingerprint` of its sources changes. It releases the GIL."""
    compiled: Any = numba.njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # there is no folder to write to, so each process compiles for itself
        compiled._cache = _KernelCache(function, sources, allocates=options.get("_nrt", True))
    return compiled


class _Index(IndexDataCacheFile):
    def _load_index(self) -> Any:
        # Numba unpickles before it compares stamps, and an older release's index may name types that have since moved.
        with suppress(ImportError, AttributeError, EOFError, UnpicklingError):
            return super()._load_index()
        return {}


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any], sources: bytes, allocates: bool) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, and would run stale code after a change to a function it calls.
        self._cache_file = _Index(self._cache_path, self._impl.filename_base, sources)
        self._allocates = allocates

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import everything that it can compile, and SciPy. Only a miss needs that.
        if self._allocates:
            rtsys.initialize(target_context)
        with suppress(OSError, EOFError, UnpicklingError):
            if loaded := self._load_overload(sig, target_context):
                return loaded
        _announce_compiling()
        return None


@cache
def _announce_compiling() -> None:
    if sys.stderr.isatty():
        print("Compiling for this machine; later runs skip this.", file=sys.stderr)

"""The bytes of a batch of chunks, and how far each has been written or read. A kernel takes them all in one call."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.packing.compiled import routine

Bytes = NDArray[np.uint8]
Wholes = NDArray[np.int64]

LOW, HIGH, WINDOW, FRONT, BACK_BITS, HELD, STATE_SIZE = range(7)
FULL = 0xFFFFFFFF
WORD = 4
"""Bytes moved at once. Each stream has that many zeros before it, for reading past its start."""

_CONTEXTS = 256
_MOST_BYTES_A_VALUE = 32


class Streams(NamedTuple):
    reading: bool
    offsets: Wholes
    """Chunk `k` has the rows `offsets[k]:offsets[k + 1]`."""
    bounds: Wholes
    """The same for its part of `data`."""
    data: Bytes
    states: Wholes
    models: Wholes

    @classmethod
    def for_writing(cls, offsets: Wholes, values_a_row: int) -> Self:
        bounds = _MOST_BYTES_A_VALUE * values_a_row * (offsets + 4 * np.arange(len(offsets)))
        return cls._starting(False, offsets, bounds, np.empty(bounds[-1], np.uint8))

    @classmethod
    def for_reading(cls, offsets: Wholes, bodies: Sequence[bytes]) -> Self:
        bounds = np.cumsum([0, *(WORD + len(body) for body in bodies)])
        streams = cls._starting(True, offsets, bounds, np.frombuffer(bytearray(WORD).join([b"", *bodies]), np.uint8))
        streams.states[:, WINDOW] = [int.from_bytes(body[:WORD]) for body in bodies]
        streams.states[:, FRONT] += WORD
        return streams

    @classmethod
    def _starting(cls, reading: bool, offsets: Wholes, bounds: Wholes, data: Bytes) -> Self:
        states = np.zeros((len(offsets) - 1, STATE_SIZE), np.int64)
        states[:, HIGH], states[:, FRONT] = FULL, WORD
        return cls(reading, offsets, bounds, data, states, np.empty(_CONTEXTS, np.int64))

    def finish(self, least_sizes: Wholes) -> Iterator[bytes]:
        """What was written to each, padded in the middle if it is shorter than that."""
        data, bounds = self.data.data, self.bounds.tolist()
        for start, stop, state, least in zip(
            bounds, bounds[1:], self.states.tolist(), least_sizes.tolist(), strict=False
        ):
            coded = bytes(data[start + WORD : start + state[FRONT]]) + state[LOW].to_bytes(WORD)
            plain = data[stop - (state[BACK_BITS] + 7) // 8 : stop]
            yield coded.ljust(least - len(plain), b"\0") + plain


class Stream(NamedTuple):
    """One chunk's, inside a kernel. It is the first argument of the `code_…` routines."""

    reading: bool
    data: Bytes
    state: Wholes
    models: Wholes


@routine
def resume(streams: Streams, chunk: int, reading: bool, state: Wholes) -> Stream:
    """With its state moved to `state`, and with even odds and no experience in every context."""
    for k in range(STATE_SIZE):
        state[k] = streams.states[chunk, k]
    for context in range(_CONTEXTS):
        streams.models[context] = 32768 << 8
    return Stream(reading, streams.data[streams.bounds[chunk] : streams.bounds[chunk + 1]], state, streams.models)


@routine
def suspend(streams: Streams, chunk: int, stream: Stream) -> None:
    for k in range(STATE_SIZE):
        streams.states[chunk, k] = stream.state[k]

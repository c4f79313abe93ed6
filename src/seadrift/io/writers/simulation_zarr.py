"""A simulation as CF trajectories in a Zarr store, which several processes can fill at once."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from seadrift.io.storage.containers import extra_module
from seadrift.io.writers.simulation_layout import AddBatch, Batch, Header
from seadrift.io.writers.simulation_netcdf import ID, trajectory_attributes, variables

_CHUNK_PARTICLES = 1 << 20
_COMPRESSOR = {"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1}
_INDEX = ".zmetadata"
_FORMAT = 2  # which every release of xarray reads, and for which consolidated metadata is standard


def create(header: Header, path: Path, measures: Collection[str], particles: int, a_chunk: int) -> None:
    """An empty store. No two processes may write to the same chunk of particles."""
    zarr = extra_module("zarr", "zarr", path.name, "Writing")
    group = zarr.create_group(path, zarr_format=_FORMAT, attributes=trajectory_attributes(header))
    sizes = {"trajectory": particles, "time": header.times}
    chunks = {"trajectory": a_chunk, "time": header.times_a_batch}
    ids = ("trajectory",), str if header.ids.dtype == object else header.ids.dtype, ID
    described: dict[str, Any] = {"trajectory": ids, **variables(header, measures)}
    for name, (dims, kind, attrs) in described.items():
        plain = {key: np.asarray(value).tolist() for key, value in attrs.items() if key != "_FillValue"}
        group.create_array(
            name,
            shape=[sizes[dim] for dim in dims],
            chunks=[header.times] if name == "time" else [chunks[dim] for dim in dims],
            dtype=kind,
            fill_value=attrs.get("_FillValue"),
            compressors=_COMPRESSOR,
            attributes=plain | {"_ARRAY_DIMENSIONS": list(dims)},
        )
    zarr.consolidate_metadata(path)


@contextmanager
def writer(header: Header, path: Path, first: int | None = None) -> Iterator[AddBatch]:
    """Write a whole store, or else the particles from `first` on in one that was created."""
    zarr = extra_module("zarr", "zarr", path.name, "Writing")
    count = len(header.ids)
    mine = slice(first or 0, (first or 0) + count)
    seconds_so_far: list[float] = []
    arrays: dict[str, Any] = {}

    def add(batch: Batch) -> None:
        seconds, lon, lat, status, stopped, measures = batch
        if not arrays:
            if first is None:
                create(header, path, measures, count, min(count, _CHUNK_PARTICLES))
            for name, array in zarr.open_group(path, mode="r+").arrays():
                arrays[name] = array.with_config({"write_empty_chunks": array.fill_value is None})
        (path / _INDEX).stat()  # a run that has failed elsewhere has removed the store
        times = slice(len(seconds_so_far), len(seconds_so_far) + len(seconds))
        seconds_so_far.extend(seconds.round(3))
        for name, values in {"lon": lon, "lat": lat, "status": status, **measures}.items():
            arrays[name][mine, times] = values
        if times.stop == header.times:
            arrays["trajectory"][mine], arrays["stopped"][mine] = header.ids, stopped.round(3)
            if not first:
                arrays["time"][:] = np.array(seconds_so_far)

    try:
        yield add
    finally:
        if first is not None and not (path / _INDEX).exists():  # Zarr makes the folders of a removed draft again
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                path.parent.rmdir()


def tidy(path: Path) -> None:
    """Remove the chunks that killed workers had begun."""
    for begun in path.glob("*/*.partial"):
        begun.unlink()

"""A simulation as a table: every particle at the first time, then every particle at the next."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Full, Queue

import numpy as np
import pandas as pd

from seadrift.io.tables import write_table
from seadrift.io.writers.simulation_layout import AddBatch, Batch, Header
from seadrift.times import from_seconds

_CSV_DECIMALS = 8  # a millimetre


def to_frame(header: Header, batch: Batch) -> pd.DataFrame:
    seconds, lon, lat, status, _, measures = batch
    columns = {
        "id": np.tile(header.ids, len(seconds)),
        "time": from_seconds(seconds).repeat(len(header.ids)),
        "lon": lon.T.ravel(),
        "lat": lat.T.ravel(),
        "status": pd.Categorical.from_codes(status.T.ravel(), header.status_names),
    }
    columns |= {name: values.T.ravel() for name, values in measures.items()}
    return pd.DataFrame(columns, copy=False)


@contextmanager
def writer(header: Header, path: Path) -> Iterator[AddBatch]:
    """Writes in a thread, while the next batch is worked out."""
    batches: Queue[Batch | None] = Queue(1)
    decimals = dict.fromkeys(("lon", "lat"), _CSV_DECIMALS)
    frames = (to_frame(header, batch) for batch in iter(batches.get, None))
    if path.suffix.lower() == ".csv":
        frames = (frame.round(decimals) for frame in frames)
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write_table, frames, path, header.provenance)

        def offer(batch: Batch | None) -> None:
            while not writing.done():
                with suppress(Full):
                    batches.put(batch, timeout=0.1)
                    return

        def add(batch: Batch) -> None:
            offer(batch)
            if writing.done():
                writing.result()

        try:
            yield add
        finally:
            offer(None)
        writing.result()

"""`train`: fit a model to a fleet's tracks, or to a gridded series of currents."""

import logging
from typing import Any, Unpack

from seadrift.cluster import Scheduler, connect
from seadrift.currents.issuing import series_in
from seadrift.errors import SeadriftError, check_seed
from seadrift.fields import Forcing
from seadrift.io.contents import holds_a_grid
from seadrift.io.forcing import FieldSource
from seadrift.io.shards import read_shards
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource
from seadrift.learn.device import checked_device
from seadrift.registry import DEFAULT_MODEL, Model, ModelSource, load_model
from seadrift.registry.training import Trainer, has_network


def train(
    tracks: "TrackSource | FieldSource | Forcing",
    forcing: Forcing | None = None,
    *,
    model: ModelSource = DEFAULT_MODEL,
    seed: int = 0,
    device: str | None = None,
    scheduler: Scheduler = None,
    **options: Unpack[TableOptions],
) -> Model:
    """A copy of `model` that has learned from the tracks, and from any forcing in grids or in their columns.

    Given a gridded series of currents in place of tracks, it trains a model of currents, with any wind. Pass the result
    to `forecast` or `forecast_currents`, or `save` it. Its `training["report"]` says what it learned.

    `device` is "cpu" or "cuda", and overrules a network's setting `use_gpu`. With a Dask `scheduler`, the workers read
    the files and train the model's `seeds` side by side. The `options` are those of `read_tracks`.
    """
    check_seed(seed)
    data: Any = tracks
    forcing, gridded = forcing or Forcing(), holds_a_grid(data)
    start = load_model(model, family="currents" if gridded else None)
    if start.family == "currents" and not gridded:
        raise SeadriftError(f"The model {start.name} forecasts currents; train it on a gridded series, not on tracks.")
    trainer = Trainer(forcing, seed, checked_device(device, has_network(start)))
    with connect(scheduler, forcing.sources) as cluster:
        if gridded:
            sea = series_in(data)[1]
            cluster.check_sees(sea.sources)
            return cluster.collect([cluster.starter(trainer.on_currents)(start, sea)], "Training")[0]
        shards = read_shards(cluster, data, options)
        for note in shards.notes if cluster.remote and shards.sources else ():  # the caller never holds these tracks
            logging.getLogger("seadrift").warning("Note: %s", note)
        fleet, fit = shards.fleet(), cluster.starter(trainer.fit, spread=True)
        fits = [fit(fleet, start, member) for member in range(len(start.members))]
        return cluster.collect([cluster.starter(trainer.finish)(fleet, start, *fits)], "Training")[0]

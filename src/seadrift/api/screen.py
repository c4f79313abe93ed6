"""`screen`: what is wrong with each track, and why."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from seadrift.api.screen_steps import Screener
from seadrift.arrays import Ints
from seadrift.cluster import Scheduler, connect
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.files import MAX_ROWS
from seadrift.io.output import PathLike, check_outputs, provenance, staged, staged_part
from seadrift.io.shards import Shard, Shards, joined, read_shards
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource
from seadrift.io.writers import screening_rows
from seadrift.prediction import Prediction
from seadrift.registry import DEFAULT_MODEL, ModelSource, load_model
from seadrift.results.parts import Parts
from seadrift.results.screening import Screening, check_screening_outputs
from seadrift.screening import summary
from seadrift.screening.detector import Verdicts
from seadrift.screening.flags import FLAGS


def screen(
    tracks: TrackSource,
    forcing: Forcing | None = None,
    *,
    model: ModelSource = DEFAULT_MODEL,
    causal: bool = False,
    forecast: Prediction | None = None,
    scheduler: Scheduler = None,
    **options: Unpack[TableOptions],
) -> Screening:
    """Flag every row of the tracks, and find what happened to each drifter. Nothing is deleted.

    `tracks` and the `options` are those of `read_tracks`. Wind, in `forcing` or in columns, shows the loss of a drogue.
    With `causal`, each fix is judged by nothing after it. Fixes far outside an earlier `forecast` are `unusual`.
    With a Dask `scheduler`, its workers read and judge the rows. To leave the rows with them, see `screen_in_parts`.
    """
    screener = _screener(model, causal, forcing, forecast)
    with connect(scheduler, screener.forcing.sources) as cluster:
        shards = read_shards(cluster, tracks, options, every_row=True)
        if cluster.remote and shards.rows > MAX_ROWS:
            raise SeadriftError(
                f"The tracks have {shards.rows:,} rows, and at most {MAX_ROWS:,} are brought back from the workers; "
                "have them written in parts, with -o NAME.parquet alone or with `screen_in_parts`."
            )
        parts, verdicts = zip(*screener.start(shards), strict=True)
        found = cluster.collect(verdicts, "Screening")
        whole = joined(shards.sources, shards.notes, *cluster.collect(parts, "Fetching"))
    flag, score, reason = (np.concatenate([getattr(each, k) for each in found]) for k in ("flag", "score", "reason"))
    inputs, record = _record(screener, shards)
    return Screening(whole.tracks, whole.place, Verdicts(flag, score, reason), screener.forcing, record, inputs)


def screen_in_parts(
    tracks: TrackSource,
    forcing: Forcing | None = None,
    *,
    output: PathLike,
    scheduler: Scheduler,
    model: ModelSource = DEFAULT_MODEL,
    causal: bool = False,
    forecast: Prediction | None = None,
    drop: str | Iterable[str] = (),
    events: PathLike | None = None,
    **options: Unpack[TableOptions],
) -> Parts:
    """As `screen` and then `save`, for an archive: the workers write the rows to the folder `output`, NAME.parquet.

    Each part holds whole tracks, with their rows in the order of the input. Only the events come back.
    """
    screener, dropped = _screener(model, causal, forcing, forecast), [drop] if isinstance(drop, str) else list(drop)
    check_screening_outputs(check_outputs([output], [".parquet"]), events, None, dropped, ())
    with connect(scheduler, screener.forcing.sources) as cluster:
        shards = read_shards(cluster, tracks, options, every_row=True)
        inputs, record = _record(screener, shards)
        (folder,), others, _ = check_screening_outputs([output], events, None, dropped, inputs)
        with staged([folder, *others]) as (draft, *other_drafts):
            draft.mkdir()
            cluster.check_sees([draft])
            write = cluster.starter(partial(_write_part, draft, screener.forcing, record, dropped))
            steps = [write(number, *pair) for number, pair in enumerate(screener.start(shards))]
            tallies, named, tables = zip(*cluster.collect(steps, "Screening"), strict=True)
            happened = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
            for each in other_drafts:
                screening_rows.write(happened, each, f"Screening of {sum(named):,} drifters", record)
    return Parts(folder, summary.tally(np.sum(tallies, axis=0), sum(named)), shards.notes, happened)


def _screener(model: ModelSource, causal: bool, forcing: Forcing | None, forecast: Prediction | None) -> Screener:
    chosen = load_model(model, family="screen")
    if causal and "causal" not in chosen.settings:
        raise SeadriftError(f"The detector {chosen.name} looks at later fixes; leave out --causal, or use auto.")
    return Screener(load_model(chosen, settings={"causal": True} if causal else None), forcing or Forcing(), forecast)


def _record(screener: Screener, shards: Shards) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The inputs and the provenance."""
    model, compared = screener.model, screener.forecast is not None
    inputs = (*shards.sources, *screener.forcing.sources, *model.sources)
    return inputs, provenance(inputs, model=model.name, model_settings=dict(model.settings), forecast=compared)


def _write_part(
    folder: Path,
    forcing: Forcing,
    record: Mapping[str, Any],
    drop: list[str],
    number: int,
    shard: Shard,
    verdicts: Verdicts,
) -> tuple[Ints, int, pd.DataFrame]:
    """The number of rows with each flag, the number of tracks, and the events."""
    part = Screening(shard.tracks, shard.place.argsort().argsort(), verdicts, forcing, record, ())
    tally = np.bincount(verdicts.flag, minlength=len(FLAGS))
    if tally[~np.isin(FLAGS, drop)].any():  # with no rows, its columns of text would have no type
        with staged_part(folder, number, ".parquet") as draft:
            part.save(draft, drop=drop)
    return tally, int((shard.tracks.ids != "").sum()), part.events

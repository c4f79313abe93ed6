"""`forecast`: where each drifter will be."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from seadrift.api.forecast_steps import Issued, Issuer
from seadrift.api.objects import ObjectSource
from seadrift.cluster import Scheduler, connect
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.forecasting.rounds import merged
from seadrift.io.output import PathLike, check_outputs, provenance, staged, staged_part
from seadrift.io.shards import read_shards
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource
from seadrift.io.writers import forecast_rows
from seadrift.prediction import Prediction
from seadrift.registry import DEFAULT_MODEL, ModelSource
from seadrift.results.forecast import Forecast
from seadrift.results.parts import Parts
from seadrift.times import DurationLike, TimeLike, iso
from seadrift.wording import counted

if TYPE_CHECKING:
    from seadrift.api.extended_tracks import Service


def forecast(
    tracks: TrackSource,
    forcing: Forcing | None = None,
    *,
    model: ModelSource = DEFAULT_MODEL,
    object: ObjectSource = None,
    at: TimeLike | None = None,
    hours: float = 72,
    every: DurationLike = "1h",
    extend: ModelSource | None = None,
    scheduler: Scheduler = None,
    **options: Unpack[TableOptions],
) -> Forecast:
    """Forecast every track from `at` (by default its own last fix), using no fix after that.

    `tracks` and the `options` are those of `read_tracks`. `model` is a name from `models()`, a `.seadrift` file, or the
    result of `train` or `load_model`. `object` gives the response to wind and waves until the track shows a better one.
    `extend` is a model of currents, such as "auto": the currents after the issue time are then its forecast.
    Tracks that cannot be forecast are listed in the result's `skipped`.
    With a Dask `scheduler`, its workers read the files and forecast; see also `forecast_in_parts`.
    """
    issuer = Issuer.of(model, forcing or Forcing(), object, at, hours, every, extend)
    with connect(scheduler, issuer.forcing.sources) as cluster:
        shards = read_shards(cluster, tracks, options)
        issuer.check_size(shards.tracks)
        steps, ids = issuer.start(shards)
        parts = cluster.collect(steps, "Forecasting")
    service = _outcome([_Tally.of(part) for part in parts])
    made = parts[0].prediction if ids is None else merged([part.prediction for part in parts], ids)
    past, set_aside = (
        replace(each, sources=shards.sources, notes=shards.notes) for each in (made.past, made.set_aside)
    )
    named = _named(issuer, shards.sources, replace(made, past=past, set_aside=set_aside), service)
    extended = partial(service.newest, issuer.forcing, issuer.extender) if service and issuer.extender else None
    return Forecast.of(named, issuer.grids, extended)


def forecast_in_parts(
    tracks: TrackSource,
    forcing: Forcing | None = None,
    *,
    output: PathLike,
    scheduler: Scheduler,
    model: ModelSource = DEFAULT_MODEL,
    object: ObjectSource = None,
    at: TimeLike | None = None,
    hours: float = 72,
    every: DurationLike = "1h",
    extend: ModelSource | None = None,
    **options: Unpack[TableOptions],
) -> Parts:
    """As `forecast` and then `save`, for an archive: the workers write the rows to the folder `output`, NAME.parquet.

    Each part holds the tracks whose issue times fall on some run of days.
    """
    issuer = Issuer.of(model, forcing or Forcing(), object, at, hours, every, extend)
    check_outputs([output], [".parquet"])
    with connect(scheduler, issuer.forcing.sources) as cluster:
        shards = read_shards(cluster, tracks, options)
        (folder,) = check_outputs([output], [".parquet"], (*shards.sources, *issuer.inputs))
        with staged([folder]) as (draft,):
            draft.mkdir()
            cluster.check_sees([draft])
            write = cluster.starter(partial(_write_part, draft, issuer, shards.sources))
            tallies = cluster.collect([write(*each) for each in enumerate(issuer.start(shards)[0])], "Forecasting")
            _outcome(tallies)
    done, hindcast = sum(tally.tracks for tally in tallies), any(tally.hindcast for tally in tallies)
    summary = f"{'Hindcast' if hindcast else 'Forecast'} {counted(done, 'track')}; {shards.tracks - done:,} skipped."
    return Parts(folder, summary, shards.notes)


class _Tally(NamedTuple):
    """All that need come back of a round."""

    tracks: int
    hindcast: bool
    service: "Service | None"
    refusal: SeadriftError | None

    @classmethod
    def of(cls, part: Issued) -> "_Tally":
        return cls(len(part.prediction.ids), part.prediction.hindcast, part.service, part.refusal)


def _outcome(tallies: list[_Tally]) -> "Service | None":
    """What any extension of the currents did. It is an error if that, or the model, served no track at all."""
    if not any(tally.tracks for tally in tallies):
        raise next(tally.refusal for tally in tallies if tally.refusal)
    if not (services := [tally.service for tally in tallies if tally.service]):
        return None
    service = services[0].with_those(services[1:])
    service.check()
    return service


def _named(issuer: Issuer, sources: Iterable[str], prediction: Prediction, service: "Service | None") -> Prediction:
    model = issuer.model
    record = provenance(
        (*sources, *issuer.inputs),
        model=model.name,
        model_settings=dict(model.settings),
        object=issuer.thing.name,
        at=None if issuer.at is None else str(iso(issuer.at)),
        hours=issuer.hours,
        every_seconds=issuer.interval,
        **service.record() if service else {},
    )
    name = f"{model.name}, trained" if model.training else model.name
    return replace(prediction, model=name, provenance=record, inputs=issuer.inputs)


def _write_part(folder: Path, issuer: Issuer, sources: Iterable[str], number: int, part: Issued) -> _Tally:
    with staged_part(folder, number, ".parquet") as draft:
        forecast_rows.write(_named(issuer, sources, part.prediction, part.service), draft)
    return _Tally.of(part)

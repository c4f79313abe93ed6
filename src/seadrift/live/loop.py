"""`watch`: the cycles, and what each does in turn."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.cf import close_files
from seadrift.io.output import PathLike
from seadrift.live import clock
from seadrift.live.config import WINDOW, Config, read_config
from seadrift.live.cycle import Cycle
from seadrift.live.fixes import recent_fixes
from seadrift.live.fleet import FAULTS, NOT_AFLOAT, follow_fleet, screen_so_far, watch_drogues
from seadrift.live.forcing import still_running, take_in_forcing
from seadrift.live.intake import take_in_fixes
from seadrift.live.issuing import issue_forecast, publish
from seadrift.live.log_file import write_log
from seadrift.live.models import configured
from seadrift.live.outbox import deliver
from seadrift.live.regions import watch_regions
from seadrift.live.scoring import score_forecasts
from seadrift.live.status import REPLAY, WatchStatus, status_of
from seadrift.live.store import Store, open_store
from seadrift.live.updating import update_is_due, update_model
from seadrift.times import DAY, HOUR, TimeLike, moment, parse_time, to_seconds

_MOST_REPLAYED = 100_000


class AlreadyWatching(SeadriftError):
    """Another process has the same output folder."""


def watch(
    config: PathLike,
    *,
    once: bool = False,
    replay: tuple[TimeLike, TimeLike] | None = None,
    report: Callable[[str], object] | None = None,
) -> WatchStatus:
    """Follow the fleet that a TOML file describes, until interrupted or for one cycle. `report` gets the log's lines.

    `replay` is a first and a last time in the past. The cycles then run on a simulated clock, in a folder of their
    own, and send nothing. What was wrong in the last cycle is in the result's `troubles`.
    """
    settings = read_config(config)
    configured(settings)
    if replay:
        settings = replace(settings, output=settings.output / REPLAY, webhook=None, settle=0.0)
        moments = _replayed(replay, settings.interval)
    with _locked(settings.output), open_store(settings.output, write=True) as store:
        done = store.mark("cycle") or -np.inf
        if replay and done > moments[-1]:
            raise SeadriftError(
                f"The replay in {settings.output} has reached {moment(done)}; remove it to start again."
            )
        for now in [each for each in moments if each >= done] if replay else _ticks(store, settings, once):
            run_cycle(Cycle(settings, store, now, replayed=bool(replay)), report)
        return status_of(store, settings.output)


def run_cycle(cycle: Cycle, report: Callable[[str], object] | None = None) -> None:
    """Running it again at the same time only finishes what was left undone."""
    store = cycle.store

    def tell() -> None:
        for line in write_log(store, cycle.config.output):
            if report:
                report(line)

    shutil.rmtree(cycle.drafts, ignore_errors=True)
    cycle.drafts.mkdir(exist_ok=True)
    with store.whole():
        _follow(cycle)
        store.set_mark("cycle", cycle.now)
    close_files()  # which their supplier may want to rewrite
    tell()
    deliver(cycle)
    tell()
    if update_is_due(cycle):  # last, as it is slow, and no alert should wait for it
        with store.whole():
            update_model(cycle)
        close_files()
        tell()
    shutil.rmtree(cycle.drafts, ignore_errors=True)


def _follow(cycle: Cycle) -> None:
    take_in_fixes(cycle)
    fixes, screened, made, forcing = recent_fixes(cycle, WINDOW), None, None, Forcing()
    if not len(fixes) and cycle.due("waiting", DAY):
        cycle.store.set_mark("waiting", cycle.now)
        cycle.say(
            "note", "There is no fix from the last 30 days, so nothing to forecast; for older ones, see --replay."
        )
    with cycle.attempt("screening"):
        screened = screen_so_far(fixes) if len(fixes) else None
        follow_fleet(cycle, screened)
    if cycle.troubled("screening"):
        return
    due = cycle.due("forecast", cycle.config.forecast_every)
    if screened:
        with cycle.attempt("scoring"):
            score_forecasts(cycle, screened.cleaned(NOT_AFLOAT))
    if screened and due:
        forcing = take_in_forcing(cycle, believed := screened.cleaned(FAULTS))
        ahead = still_running(cycle, forcing)
        with cycle.attempt("forecast"):
            made = issue_forecast(cycle, believed, ahead)
    if made:
        with cycle.attempt("forecast files"):
            publish(cycle, made)
    if due:
        with cycle.attempt("drogues"):
            watch_drogues(cycle, screened, forcing)
    with cycle.attempt("regions"):
        watch_regions(cycle, made)


def _ticks(store: Store, config: Config, once: bool) -> Iterator[float]:
    while True:
        now, last = clock.now(), store.mark("cycle") or -np.inf
        if now < last - HOUR:
            raise SeadriftError(
                f"The clock reads {moment(now)}, before the last cycle at {moment(last)}; "
                f"correct it, or move {config.output} away to start afresh."
            )
        yield max(now, last)
        if once:
            return
        time.sleep(config.interval - clock.now() % config.interval)


def _replayed(span: tuple[TimeLike, TimeLike], interval: float) -> list[float]:
    first, last = (float(to_seconds(parse_time(each))) for each in span)
    if not first <= last <= clock.now():
        raise SeadriftError(f"Cannot replay {moment(first)} to {moment(last)}; give two past times, the earlier first.")
    if (count := int((last - first) // interval) + 1) > _MOST_REPLAYED:
        raise SeadriftError(f"That is {count:,} cycles; keep them under {_MOST_REPLAYED:,}, with a longer interval.")
    return [first + k * interval for k in range(count)]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process dies, however that happens."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise AlreadyWatching(f"Another watch is at work in {folder}; wait for it, or stop it first.") from None
    with held:
        yield

"""`watch_status`: how a watch stands. It only reads, and may be called while the watch runs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from seadrift.io.output import PathLike
from seadrift.live.config import output_of
from seadrift.live.store import Store, open_store
from seadrift.times import DAY, moment
from seadrift.wording import printable

REPLAY = "replay"
"""The folder, within the output, that a replay keeps to."""

Records = list[dict[str, Any]]

_RECENT = 30 * DAY
_MOST_SHOWN = 30
_RECORD = """
    SELECT name AS model, version, lead_hours, count(*) AS scored, avg(error_km) AS error_km,
        avg(persistence_km) AS persistence_km, avg(error_km <= radius50_km) AS coverage50,
        avg(error_km <= radius90_km) AS coverage90
    FROM forecasts CROSS JOIN models USING (version) WHERE due > ? AND error_km IS NOT NULL
    GROUP BY version, lead_hours ORDER BY version, lead_hours"""
_LATEST = """
    SELECT id, due AS time, lead_hours, lon, lat, radius50_km, radius90_km
    FROM forecasts WHERE due > ?1 AND abs(due - 3600 * lead_hours - ?1) < 1 ORDER BY id, lead_hours"""


@dataclass(frozen=True, repr=False)
class WatchStatus:
    """Plain values, fit for JSON, with ISO 8601 times. Ids and sentences are users' text: escape them in a page."""

    folder: str
    last_cycle: str | None
    last_forecast: str | None
    fleet: Records
    """`id, time, lon, lat, state, fixes, faults`, the last two over 30 days."""
    alerts: Records
    """Those that are open, newest first, as they were sent, with their `delivery`."""
    record: Records
    """`model, version, lead_hours, scored, error_km, persistence_km, coverage50, coverage90`, over 30 days."""
    updates: Records
    """`time, taken, text` of the last five decisions, newest first."""
    troubles: Records
    """`subject, since, text` of what is going wrong now."""
    unsent: int
    """The alerts that wait for the webhook."""
    forecasts: Records
    """`id, time, lead_hours, lon, lat, radius50_km, radius90_km` of the last forecast, at the leads that are scored."""

    def to_dict(self) -> dict[str, Any]:
        """What `seadrift watch --json` prints."""
        return asdict(self)

    def table(self) -> str:
        """As plain text."""
        fleet = sorted(self.fleet, key=lambda drifter: drifter["state"] == "drifting")
        parts = {
            "Fleet": [
                f"{printable(each['id'], 24):24} {each['state']:8} {each['time']} {each['lon']:9.4f} {each['lat']:8.4f}"
                for each in fleet
            ],
            "Open alerts": [f"{each['raised']} {each['text']}" for each in self.alerts],
            "Record over 30 days": [
                f"{each['model']} version {each['version']}, {each['lead_hours']:g} h: {each['error_km']:.1f} km, "
                f"persistence {each['persistence_km']:.1f} km; circles held {each['coverage50']:.0%} and "
                f"{each['coverage90']:.0%} of {each['scored']:,}"
                for each in reversed(self.record)
            ],
            "Latest updates": [f"{each['time']} {each['text']}" for each in self.updates],
            "Troubles": [f"{each['since']} {each['subject']}: {each['text']}" for each in self.troubles],
        }
        lines = [
            f"Last cycle {self.last_cycle or 'none'}; last forecast {self.last_forecast or 'none'}, in {self.folder}."
        ]
        lines += [f"Alerts waiting for the webhook: {self.unsent:,}."] * bool(self.unsent)
        for title, rows in parts.items():
            lines += [
                "",
                f"{title}:" if rows else f"{title}: none.",
                *(f"  {printable(row)}" for row in rows[:_MOST_SHOWN]),
            ]
            lines += [f"  … and {len(rows) - _MOST_SHOWN:,} more; --json gives all."] * (len(rows) > _MOST_SHOWN)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<WatchStatus: {len(self.fleet):,} drifters, {len(self.alerts):,} open alerts, at {self.last_cycle}>"


def watch_status(config: PathLike, *, replay: bool = False) -> WatchStatus:
    """The fleet, the open alerts and each model's recent record, of the watch with that config or of its `replay`.

    The watch's output folder will do for `config`.
    """
    folder = folder_of(config) / (REPLAY if replay else "")
    with open_store(folder, write=False) as store:
        return status_of(store, folder)


def folder_of(watch: PathLike) -> Path:
    """The output folder, given that or the config."""
    return Path(watch) if Path(watch).is_dir() else output_of(watch)


def status_of(store: Store, folder: Path) -> WatchStatus:
    with store.whole():
        cycle, forecast = store.mark("cycle"), store.mark("forecast")
        alerts = store.run(
            "SELECT body, delivery FROM alerts INDEXED BY open_alerts WHERE closed IS NULL ORDER BY raised DESC, id"
        )
        return WatchStatus(
            folder=str(folder),
            last_cycle=None if cycle is None else moment(cycle),
            last_forecast=None if forecast is None else moment(forecast),
            alerts=[json.loads(body) | {"delivery": delivery} for body, delivery in alerts],
            fleet=_dated(store.records("SELECT * FROM fleet"), "time"),
            record=store.records(_RECORD, (cycle or 0) - _RECENT),
            updates=[
                each | {"taken": bool(each["taken"])}
                for each in _dated(store.records("SELECT * FROM updates ORDER BY time DESC LIMIT 5"), "time")
            ],
            troubles=_dated(store.records("SELECT * FROM troubles"), "since"),
            unsent=store.value("SELECT count(*) FROM alerts INDEXED BY outbox WHERE delivery = 'pending'"),
            forecasts=_dated(store.records(_LATEST, forecast or 0), "time"),
        )


def _dated(records: Records, key: str) -> Records:
    return [each | {key: moment(each[key])} for each in records]

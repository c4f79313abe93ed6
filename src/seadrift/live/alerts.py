"""Episodes. An alert is raised when its condition begins, and cannot be raised again until that has ended."""

import hashlib
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass

from seadrift.geo import wrap_lon
from seadrift.live.cycle import Cycle
from seadrift.times import DAY, moment

_CALM = {"aground": DAY, "silent": 0.0, "drogue_lost": math.inf, "enter": DAY, "leave": DAY}
"""How long a condition must have been absent for its episode to end, so that one which flickers is told once."""


@dataclass(frozen=True)
class Finding:
    """A condition that holds now."""

    id: str
    time: float
    """When it began, or is expected."""
    lon: float
    lat: float
    text: str
    """What follows the id in a sentence."""
    region: str = ""
    chance: float | None = None
    raises: bool = True
    """If not, it is enough only to keep an episode open."""


def review(cycle: Cycle, kind: str, findings: Iterable[Finding], may_end: bool = True) -> None:
    """Raise and end the alerts of one kind, given all that holds of it; or given only some, with `may_end` false."""
    query = "SELECT id, region, number, held FROM alerts WHERE kind = ? AND closed IS NULL ORDER BY id, region"
    episodes = {(name, region): (number, held) for name, region, number, held in cycle.store.run(query, (kind,))}
    for finding in findings:
        if episode := episodes.pop((finding.id, finding.region), None):
            cycle.store.run("UPDATE alerts SET held = ? WHERE number = ?", (cycle.now, episode[0]))
        elif finding.raises:
            _raise(cycle, kind, finding)
    for (name, region), (number, held) in episodes.items() if may_end else ():
        followed = cycle.store.value("SELECT 1 FROM fleet WHERE id = ?", name)
        if not followed or cycle.now - held >= _CALM[kind]:
            cycle.store.run("UPDATE alerts SET closed = ? WHERE number = ?", (cycle.now, number))
            why = "is over" if followed else "ends, as it is no longer followed"
            cycle.say("over", f"The alert {f'{kind} {region}'.strip()} of {name} {why}.")


def open_at(cycle: Cycle, kind: str) -> dict[str, tuple[float, float]]:
    """Where each drifter was when its open alert of that kind was raised."""
    rows = cycle.store.run("SELECT body FROM alerts WHERE kind = ? AND closed IS NULL", (kind,))
    return {body["id"]: (body["lon"], body["lat"]) for body in (json.loads(text) for (text,) in rows)}


def _raise(cycle: Cycle, kind: str, finding: Finding) -> None:
    watch, text = cycle.config.file.stem, f"{finding.id} {finding.text}"
    key = hashlib.sha256(json.dumps([watch, finding.id, kind, finding.region, cycle.now]).encode()).hexdigest()[:32]
    body = {
        "key": key,
        "watch": watch,
        "kind": kind,
        "id": finding.id,
        "region": finding.region or None,
        "raised": moment(cycle.now),
        "time": moment(finding.time),
        "chance": None if finding.chance is None else round(finding.chance, 2),
        "lon": round(float(wrap_lon(finding.lon)), 5),
        "lat": round(float(finding.lat), 5),
        "text": text,
    }
    cycle.store.run(
        "INSERT INTO alerts (id, kind, region, raised, held, body, delivery) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (finding.id, kind, finding.region, cycle.now, cycle.now, json.dumps(body), cycle.config.webhook and "pending"),
    )
    cycle.say("alert", text)

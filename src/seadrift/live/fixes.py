"""Keeping fixes, whether they are new, late, repeated or corrected, and giving them back as tracks."""

import json
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from seadrift.forecasting.leaks import leak_in
from seadrift.live import clock
from seadrift.live.cycle import Cycle
from seadrift.live.store import Store
from seadrift.times import HOUR, from_seconds, moment, to_seconds
from seadrift.tracks import Tracks
from seadrift.wording import counted

_CLOCK_ERROR = HOUR
_SAME_PLACE = "abs(f.lon - a.lon) + abs(f.lat - a.lat) < 1e-7"
_STILL_THERE = _SAME_PLACE.replace("a.l", "excluded.l")
_MATCHED = "arrived a CROSS JOIN fixes f ON f.time = a.time AND f.id = a.id"
_GONE = "f.origin = :origin AND NOT EXISTS (SELECT 1 FROM arrived a WHERE a.id = f.id AND a.time = f.time)"
# An export that holds only the latest messages, one of them late, lacks more of its span than it repeats.
_WITHDRAW = f"""
    DELETE FROM fixes WHERE (time, id) IN (SELECT time, id FROM (
        SELECT f.time, f.id, repeated, count(*) OVER (PARTITION BY f.id) gone FROM (
            SELECT id, min(time) first, max(time) last, count(f.lon) repeated
            FROM arrived LEFT JOIN fixes f USING (time, id) GROUP BY id
        ) span
        CROSS JOIN fixes f INDEXED BY fixes_by_drifter ON f.id = span.id AND f.time BETWEEN span.first AND span.last
        WHERE {_GONE}) WHERE gone < repeated)"""
_MISREAD = f"DELETE FROM fixes AS f WHERE time >= :oldest AND {_GONE} AND ({{0}}) IN (SELECT {{0}} FROM arrived)"
_STRANGERS = "SELECT 1 FROM (SELECT DISTINCT id FROM arrived) a WHERE NOT EXISTS (SELECT 1 FROM fixes WHERE id = a.id)"
_IGNORE_SUPERSEDED = f"""
    DELETE FROM arrived AS a WHERE EXISTS (
        SELECT 1 FROM superseded f WHERE f.id = a.id AND f.time = a.time AND {_SAME_PLACE}
    ) AND EXISTS (SELECT 1 FROM fixes f WHERE f.time = a.time AND f.id = a.id AND f.origin != :origin)"""
_SUPERSEDE = f"""
    INSERT OR IGNORE INTO superseded SELECT f.id, f.time, f.lon, f.lat FROM {_MATCHED} WHERE NOT {_SAME_PLACE}"""
_KEEP = f"""
    INSERT INTO fixes AS f SELECT id, time, lon, lat, extras, :origin, time > :latest FROM arrived WHERE true
    ON CONFLICT DO UPDATE SET
        lon = excluded.lon, lat = excluded.lat, extras = json_patch(f.extras, excluded.extras), origin = :origin,
        premature = CASE WHEN {_STILL_THERE} THEN f.premature ELSE excluded.premature END
    WHERE NOT {_STILL_THERE} OR json_patch(f.extras, excluded.extras) != f.extras"""


def keep_fixes(cycle: Cycle, tracks: Tracks, origin: str, *, again: bool = False, anew: bool = False) -> Counter[str]:
    """All that one file or service holds now. Returns how many fixes were new, corrected and withdrawn.

    A file that is read `again` may give its old fixes another id, and one read `anew`, by other options, another time.
    """
    store, oldest = cycle.store, cycle.now - cycle.config.oldest
    tracks = tracks.where(tracks.located & (to_seconds(tracks.time) >= oldest))
    store.run("CREATE TEMP TABLE IF NOT EXISTS arrived (id TEXT, time REAL, lon, lat, extras, PRIMARY KEY (id, time))")
    store.run("DELETE FROM arrived")
    columns = tracks.ids[tracks.track_of_row], to_seconds(tracks.time), tracks.lon, tracks.lat
    rows = zip(*(column.tolist() for column in columns), _extras(tracks), strict=True)
    store.run_many("INSERT OR REPLACE INTO arrived VALUES (?, ?, ?, ?, ?)", rows)

    given: dict[str, Any] = {"origin": origin, "oldest": oldest, "latest": clock.now() + _CLOCK_ERROR}
    withdrawn = store.run(_WITHDRAW, given).rowcount
    if again and (anew or store.value(_STRANGERS + " LIMIT 1")):
        withdrawn += store.run(_MISREAD.format("lon, lat" if anew else "time, lon, lat"), given).rowcount
    store.run(_IGNORE_SUPERSEDED, given)
    known, same = store.run(f"SELECT count(*), total({_SAME_PLACE}) FROM {_MATCHED}").fetchone()
    new = store.value("SELECT count(*) FROM arrived") - known
    early, name, time = store.run(
        "SELECT count(*), id, min(time) FROM arrived a WHERE time > :latest "
        "AND NOT EXISTS (SELECT 1 FROM fixes f WHERE f.time = a.time AND f.id = a.id)",
        given,
    ).fetchone()
    store.run(_SUPERSEDE, given)
    store.run(_KEEP, given)
    if early:
        cycle.say(
            "note",
            f"{origin} has {counted(early, 'row')} dated in the future, such as {name} at {moment(time)}, which will "
            "not be used; check the tracker's clock, this machine's, and time_zone.",
        )
    return Counter(new=new - min(early, new), corrected=known - int(same), withdrawn=withdrawn)


def recent_fixes(cycle: Cycle, span: float) -> Tracks:
    """Those of the last `span` seconds. Nothing after the cycle's own time leaves the store."""
    return fixes_between(cycle.store, cycle.now - span, cycle.now)


def fixes_between(store: Store, first: float, last: float) -> Tracks:
    query = "SELECT id, time, lon, lat, extras FROM fixes WHERE time BETWEEN ? AND ? AND NOT premature"
    rows = store.run(query, (first, last)).fetchall()
    ids, seconds, lon, lat, extras = zip(*rows, strict=True) if rows else [()] * 5
    rest = pd.DataFrame(json.loads(f"[{','.join(extras)}]"))
    columns = {
        name: rest[name].fillna("").to_numpy(object) if name == "type" else rest[name].to_numpy(float)
        for name in sorted(rest)
    }
    for name in [name for name in columns if name.endswith(("_u", "_v"))]:  # a component alone is no vector
        for twin in name[:-1] + "u", name[:-1] + "v":
            columns.setdefault(twin, np.full(len(rows), np.nan))
    time = from_seconds(np.array(seconds, float))
    return Tracks.from_rows(np.array(ids, object), time, np.array(lon, float), np.array(lat, float), columns)


def _extras(tracks: Tracks) -> list[str]:
    """Of each row, the type and the numbers that a model may use, as JSON with no blanks."""
    rows: list[dict[str, Any]] = [{} for _ in tracks.time]
    for name, values in tracks.columns.items():
        if name == "type":
            values = values.astype(str)
            given = values != ""
        elif values.dtype.kind in "fiub" and not leak_in(name):
            given = np.isfinite(values := values.astype(float))
        else:
            continue
        for row, value in zip(np.flatnonzero(given).tolist(), values[given].tolist(), strict=True):
            rows[row][name] = value
    return list(map(json.JSONEncoder(separators=(",", ":")).encode, rows))

"""The fleet view of plain tracks: each drifter's state, the alerts and the models' record, as a watch has them."""

import json
from typing import Any

import numpy as np
import pandas as pd

from seadrift.evaluate.tracks.result import Backtest
from seadrift.live.fleet import FAULTS
from seadrift.live.scoring import scored_leads
from seadrift.live.status import Records
from seadrift.results.screening import Screening
from seadrift.screening import flags
from seadrift.times import DAY, iso, to_seconds

_SILENT = 3 * DAY
_LASTING = ("aground", "ashore", "aboard", "frozen")
_RECORD = {"cases": "scored", "separation_km": "error_km", "coverage50": "coverage50", "coverage90": "coverage90"}


def records(table: pd.DataFrame) -> Records:
    """Fit for JSON, with ISO 8601 times and null for what is blank."""
    table = table.assign(**{name: table[name].dt.tz_localize("UTC") for name in table.select_dtypes("datetime")})
    return json.loads(table.to_json(orient="records", date_format="iso", date_unit="s", double_precision=6))


def states(screened: Screening) -> Records:
    """Each drifter at its last believable fix. One that stopped reporting days before the others is `silent`."""
    tracks, flag = screened.tracks, screened.verdicts.flag
    sound, faulty = ~np.isin(flag, flags.NOT_ON_TRACK), np.isin(screened.flag, FAULTS)
    end = to_seconds(tracks.time[sound]).max(initial=-np.inf)
    found = []
    for k, name in enumerate(tracks.ids):
        if sound[rows := tracks.rows(k)].any():
            last = rows.start + np.flatnonzero(sound[rows])[-1]
            state = "drifting" if flag[last] in (flags.GOOD, flags.UNUSUAL) else flags.FLAGS[flag[last]]
            found.append(
                {
                    "id": name,
                    "time": str(iso(tracks.time[last])),
                    "lon": float(tracks.lon[last]),
                    "lat": float(tracks.lat[last]),
                    "state": "silent" if end - to_seconds(tracks.time[last]) > _SILENT else state,
                    "fixes": rows.stop - rows.start,
                    "faults": int(faulty[rows].sum()),
                }
            )
    return found


def alerts(screened: Screening, fleet: Records) -> Records:
    """What still holds at each drifter's last fix, newest first."""
    last, found = {each["id"]: each["time"] for each in fleet}, []
    for event in records(screened.events[screened.events["event"].isin([*_LASTING, "drogue_lost"])]):
        if event["event"] == "drogue_lost" or event["end"] >= last[event["id"]]:
            found.append(_alert(event["event"], event | {"time": event["start"]}, event["description"]))
    found += [_alert("silent", each, f"Silent since {each['time']}.") for each in fleet if each["state"] == "silent"]
    return sorted(found, key=lambda alert: alert["time"], reverse=True)


def record(backtest: Backtest) -> Records:
    """Of the model that is not the reference, unless it is the only one."""
    scores = backtest.scores()
    scores = scores[scores["lead_hours"].isin(scored_leads(scores["lead_hours"].max()))]
    reference = scores[scores["model"] == backtest.reference].set_index("lead_hours")["separation_km"]
    scores = scores[scores["model"] == scores["model"].iloc[-1]]
    table = scores[["model", "lead_hours", *_RECORD]].rename(columns=_RECORD)
    hindcast = any("hindcast" in caveat for caveat in backtest.entries[scores["model"].iloc[0]].caveats)
    return records(table.assign(persistence_km=table["lead_hours"].map(reference), hindcast=hindcast))


def _alert(kind: str, where: dict[str, Any], sentence: str) -> dict[str, Any]:
    return {"kind": kind, "text": f"{where['id']}: {sentence}"} | {
        key: where[key] for key in ("id", "time", "lon", "lat")
    }

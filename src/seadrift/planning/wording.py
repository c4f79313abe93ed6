"""A plan in words and in a short table."""

from collections.abc import Callable
from typing import Any

import numpy as np

from seadrift.analysis.wording import percent
from seadrift.planning.findings import Findings
from seadrift.planning.ranking import LEADERS
from seadrift.planning.scores import LESSER_CURRENTS
from seadrift.times import HOUR, clock, from_seconds
from seadrift.wording import counted, printable

MEASURES = {
    "chance": "Chance of reaching the target",
    "time": "Hours afloat in the target",
    "landing": "Chance of landing in the target",
}
_VERBS = {"chance": "reach", "time": "stay in", "landing": "land in"}
_WORTH_A_WORD, _MOST = 0.01, 0.5


def hours(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.{int(value < 99.95)}f}"


def amount(found: Findings) -> Callable[[float], str]:
    """Words for a value of what the plan ranks by."""
    return (lambda value: f"{hours(value)} h") if found.aim == "time" else percent


def title(found: Findings) -> str:
    if found.reach_km:
        return f"Where to release {counted(found.ranking.leaders, 'drifter')} to cover the target"
    return f"Where to release, to {_VERBS[found.aim]} the target"


def subtitle(found: Findings) -> str:
    survey = found.survey
    released = survey.released(survey.trials)
    first, last = (clock(from_seconds(end)) for end in (released.min(), released.max()))
    when = f"at {first}" if first == last else f"from {first} to {last}"
    times = [f"{len(survey.waits)} times"] * (len(survey.waits) > 1)
    tried = [counted(len(survey.candidates.lon), "point"), *times, counted(found.members.first, "member")]
    return f"{' × '.join(tried)} for {survey.course.seconds / HOUR:g} h, released {when} UTC"


def name(found: Findings, row: int) -> str:
    """Its rank, and its id if the user gave one."""
    return f"{row + 1} {printable(found.rows['id'][row], 24)}" if found.survey.candidates.named else str(row + 1)


def verdict(found: Findings) -> str:
    if (covered := found.ranking.covered) is not None:
        if not covered.any():
            return f"No member from any point came near the target; {_remedy(found, '--reach')}."
        low, high = map(percent, np.quantile(covered[-1], [0.05, 0.95]))
        spread = f" ({low} to {high} in nine deployments of ten)" * (low != high)
        return (
            f"Expected coverage: {percent(covered[-1].mean())} of the target{spread}, "
            f"counting the sea within {found.reach_km:g} km of a path."
        )
    if not found.ranking.leaders:
        verb = "landed in" if found.aim == "landing" else "reached"
        return f"No member from any point {verb} the target; {_remedy(found, '--within')}."
    named = f"{printable(found.rows['id'][0], 24)}, at " * found.survey.candidates.named
    return f"Best: {named}{place_and_time(found, 0)}. {MEASURES[found.aim]}: {score(found, 0)}."


def _remedy(found: Findings, nearness: str) -> str:
    """For a plan with no success, from what became of the nearest misses."""
    nearest = {name: found.rows[name][:LEADERS].mean() for name in ("chance", "left_data", "beached")}
    if nearest["left_data"] > _MOST:
        return "most of the nearest left the data, so try another --at, or give forcing that covers their way"
    if nearest["chance"] > _MOST:
        return f"some drifted into it, so check that it holds a shore, or raise {nearness} or --hours"
    if nearest["beached"] > _MOST:
        return f"most of the nearest beached first, so widen --from, --window or {nearness}"
    return f"raise --hours, or widen --from, --window or {nearness}"


def place_and_time(found: Findings, row: int) -> str:
    return f"{found.rows['lon'][row]:.4f}, {found.rows['lat'][row]:.4f} at {clock(found.rows['time'][row])} UTC"


def score(found: Findings, row: int) -> str:
    spread = f" ({interval(found, row)})" * (not found.survey.course.certain)
    return amount(found)(found.rows[found.column][row]) + spread


def interval(found: Findings, row: int) -> str:
    low, high = (amount(found)(found.rows[f"{found.column}_{end}"][row]) for end in ("low", "high"))
    return f"{low.rstrip('% h')}–{high.replace('>99.9', '100')}".replace("<0.1–", "0–")


def caveats(found: Findings) -> list[str]:
    rows, unknown, said = found.rows, found.unknown, []
    if unknown.any():
        top = unknown[: found.ranking.leaders].max(initial=0)
        leaders = f", and up to {percent(top)} of a leader's," if top >= _WORTH_A_WORD else ""
        said.append(
            f"On average {percent(unknown.mean())} of a point's members{leaders} left the data. "
            "They score nothing from then on, so those points may be better than they seem."
        )
    said += [f"{whose} spent {share} of their time adrift on {what}." for whose, share, what in reliance(found)]
    if found.reach_km and 0 < (idle := np.count_nonzero(rows["gain"] == 0)) < found.ranking.leaders:
        said.append(f"{idle} of the {found.ranking.leaders} drifters add nothing; choose fewer, or lower --reach.")
    if found.by_arrival and (within := np.count_nonzero(rows["p90_hours"] == 0)):
        said.append(f"{within:,} of the points lie in the target and so reach it at once; --by time tells them apart.")
    return said


def reliance(found: Findings) -> list[tuple[str, str, str]]:
    """Whose paths lean on lesser currents, for what share of their time, and on which."""
    whose = "The chosen points' members" if found.reach_km else "The best point's members"
    top = slice(found.ranking.leaders if found.reach_km else min(found.ranking.leaders, 1))
    shares = {what: found.rows[name][top] for name, what in LESSER_CURRENTS.items() if name in found.rows}
    return [(whose, percent(of.mean()), what) for what, of in shares.items() if of.any() and of.mean() >= _WORTH_A_WORD]


def table(found: Findings, most: int | None = None) -> list[list[str]]:
    """A heading, and the top rows. By default they are the leaders."""
    rows = found.rows
    every_name = found.survey.candidates.named and not found.reach_km
    count = min(most or (LEADERS if every_name else found.ranking.leaders or LEADERS), len(rows["id"]))

    def cells(name: str, words: Callable[[Any], str] = percent) -> list[str]:
        return ["-" if value != value else words(value) for value in rows[name][:count]]

    columns = {"rank": cells("rank", str)}
    if found.survey.candidates.named:
        columns["id"] = cells("id", lambda name: printable(name, 24))
    columns |= {axis: cells(axis, "{:.4f}".format) for axis in ("lon", "lat")}
    if found.survey.timed:
        columns["release (UTC)"] = cells("time", clock)
    if found.reach_km:
        columns |= {"adds": cells("gain"), "covered": cells("coverage")}
    else:
        columns[{"time": "inside"}.get(found.aim, found.aim)] = cells(found.column, amount(found))
        columns["95% range"] = [interval(found, row) for row in range(count)]
    if not found.by_arrival:
        columns["arrive"] = cells("chance")
    if np.any(rows["p90_hours"][:count] > 0):
        columns |= {f"{name} h": cells(f"{name}_hours", hours) for name in ("first", "median", "p90")}
    if found.reach_km or found.aim != "time":
        columns["h inside"] = cells("hours_inside", hours)
    missed = "missed_" * found.by_arrival
    columns |= {"beached": cells(f"{missed}beached"), "left data": cells(f"{missed}left_data")}
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def footnotes(found: Findings) -> list[str]:
    lines = ["First, median and p90 are hours from release to arrival."] * ("median h" in table(found)[0])
    if not found.ranking.leaders:
        lines.append("The rows are the nearest misses.")
    elif found.by_arrival and np.count_nonzero(found.rows["chance"] == found.rows["chance"][0]) > 1:
        lines.append("Equal chances are in order of hours inside.")
    if found.by_arrival:
        lines.append("Beached and left data count those that did so without arriving.")
    return [*lines, *filter(None, [rescoring(found)]), f"Moved by {' + '.join(found.scenario.terms)}."]


def rescoring(found: Findings) -> str:
    if not found.ranking.leaders or found.survey.course.certain:
        return ""
    whose = f"top {found.ranking.leaders}" if found.ranking.leaders > 1 else "best"
    return (
        f"The figures of the {whose} come from {found.members.fresh:,} fresh members a point. "
        "Ranges cover the members' luck, and no error in the forcing."
    )


def summary(found: Findings, most: int | None = None) -> str:
    rows = table(found, most)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    heading = [f"{title(found)}: {subtitle(found)}.", verdict(found), *caveats(found)]
    return "\n".join([*heading, "", *lines, "", *footnotes(found)])

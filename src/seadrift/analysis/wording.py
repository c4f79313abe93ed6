"""A run in words, for the terminal and the maps. A backward run speaks of sources, not of landings."""

from typing import TYPE_CHECKING

import numpy as np

from seadrift.analysis.ages import age_hours, reliance
from seadrift.analysis.clouds import shape
from seadrift.analysis.outcome import Outcome
from seadrift.analysis.tally import Tally, in_cloud
from seadrift.engine.particles import Status
from seadrift.engine.scenario import Scenario
from seadrift.geo import Box, wrap_lon
from seadrift.times import HOUR, from_seconds, iso

if TYPE_CHECKING:
    from seadrift.analysis.landings import Shore

_LESSER_CURRENTS = {"bridged_hours": "Currents bridged across holes", "coarse_hours": "The coarser field"}
_LOST, _WORTH_A_WORD = [Status.OUTSIDE, Status.NO_DATA], 0.01


def particles(count: int) -> str:
    return f"{count:,} particle{'s' * (count > 1)}"


def percent(share: float) -> str:
    """With a decimal only where a whole number would mislead."""
    if 0 < share < 0.001 or 0.999 < share < 1 - 1e-6:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share <= 0.999 else f"{share:.0%}"


def title(scenario: Scenario) -> str:
    start, end = iso(from_seconds(scenario.start + np.array([0, scenario.steps * scenario.step])))
    return f"{particles(scenario.count)} from {start} {'back ' * (scenario.step < 0)}to {end}"


def summary(outcome: Outcome, stretch_km: float | None) -> str:
    tally = outcome.tally
    heading = [title(outcome.scenario), f"Moved by {' + '.join(outcome.scenario.terms)}"]
    parts = ["\n".join(lines) for lines in (heading, fate_lines(tally), _cloud_lines(tally))]
    return "\n\n".join(filter(None, [*parts, findings(outcome, stretch_km)]))


def findings(outcome: Outcome, stretch_km: float | None) -> str:
    """The worst stretches of coast, and what the paths relied on. It may be empty."""
    tally = outcome.tally
    shore = shore_lines(outcome.shore(stretch_km), tally, most=10) if tally.any_landed else []
    return "\n\n".join(
        "\n".join(lines) for lines in (shore, [f"{a}: {b}, {c}." for a, b, c in caveats(tally)]) if lines
    )


def fate_lines(tally: Tally) -> list[str]:
    end = tally.last
    lines = [f"{'fate':<9}{'particles':>11}{'share':>8}{'median lon':>12}{'median lat':>12}{'first at':>10}"]
    for name, count in tally.fates().items():
        same = np.flatnonzero(end.status == Status[name.upper()])
        line = f"{name:<9}{count:>11,}{count / tally.count:>8.1%}"
        if len(same) and np.isfinite(end.lon[same[0]]):
            lon, lat = end.lon[same], end.lat[same]
            box = Box.around(lon, lat)
            line += f"{wrap_lon(np.median(wrap_lon(lon, (box.west + box.east) / 2))):>12.4f}{np.median(lat):>12.4f}"
        if np.isfinite(soonest := tally.soonest[Status[name.upper()]]):
            line = f"{line:<52}{soonest / HOUR:>8.1f} h"
        lines.append(line)
    return lines


def shore_heading(tally: Tally) -> str:
    return "Likely sources on the shore" if tally.backward else "Landings"


def shore_key(shore: "Shore", tally: Tally) -> list[str]:
    """How to read the rows."""
    hours = "hours before it was found" if tally.backward else "hours from the start"
    return [f"stretches of about {shore.km:g} km", *["shares by mass"] * tally.by_mass, hours]


def shore_lines(shore: "Shore", tally: Tally, most: int) -> list[str]:
    if not len(shore.rows):
        if tally.any_landed:
            return ["Some particles reached the shore, but too few for the sample to show where."]
        return ["No path leads back to the shore." if tally.backward else "Nothing came ashore."]
    origin, first = ("from find", "least") if tally.backward else ("from release", "first")
    layout = "{:>3}{:>10}{:>9}  {:<13}{:<10}{:>6}" + ("{:>8}" if tally.refloated else "{:.0}") + "{:>7}{:>8}{:>7}"
    lines = [
        f"{shore_heading(tally)} ({'; '.join(shore_key(shore, tally))})",
        layout.format("", "lon", "lat", origin, "facing", "share", "landed", first, "median", "90%"),
    ]
    for row in shore.rows[:most].itertuples():
        shares = f"{row.share:.1%}", f"{row.landed_share:.1%}"
        hours = (f"{value:.1f}" for value in (row.first_hours, row.median_hours, row.p90_hours))
        lines.append(
            layout.format(row.stretch, f"{row.lon:.4f}", f"{row.lat:.4f}", row.place, row.facing, *shares, *hours)
        )
    if len(rest := shore.rows[most:]):
        lines.append(
            f"    and {len(rest):,} more, with {percent(rest.share.sum())}; --landings FILE.csv lists them all"
        )
    if tally.refloated:
        lines.append("    share: ashore there at the end; landed: first came ashore there")
    return lines


def caveats(tally: Tally) -> list[tuple[str, str, str]]:
    """What weakens the result: a heading and two short lines each."""
    found = [
        (
            name,
            f"{percent(shares.overall)} of the time adrift",
            f"median path {percent(shares.median)}, worst {percent(shares.worst)}",
        )
        for measure, name in _LESSER_CURRENTS.items()
        if (shares := reliance(tally.last, tally.released, measure))
    ]
    if tally.any_landed and (lost := tally.statuses[_LOST].sum() / tally.count) >= _WORTH_A_WORD:
        found.append(
            ("Stopped for want of forcing", f"{percent(lost)} of the particles", "so more may reach the shore")
        )
    if tally.sampled:
        sample = f"from a sample of {particles(len(tally.released))}"
        found.append(("Landings and medians", sample, "while fates and densities count them all"))
    return found


def _cloud_lines(tally: Tally) -> list[str]:
    end = tally.last
    chosen = np.flatnonzero(in_cloud(end))
    if len(chosen) < 10:
        return []
    cloud, ages = shape(end.lon[chosen], end.lat[chosen]), age_hours(end, tally.released)[chosen]
    return [
        f"Centroid {cloud.lon:.4f}, {cloud.lat:.4f}; spread {cloud.spread_km:,.1f} km; "
        f"skewness {cloud.skew_east:+.2f} east, {cloud.skew_north:+.2f} north; median age {np.median(ages):,.1f} h"
    ]

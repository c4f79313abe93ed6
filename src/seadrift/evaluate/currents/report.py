"""A backtest of currents as one web page."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from seadrift.evaluate.currents import charts, text
from seadrift.evaluate.currents.drift import CLOUD
from seadrift.evaluate.reporting import page

if TYPE_CHECKING:
    from seadrift.evaluate.currents.result import CurrentBacktest

_MOST_MAPPED = 6


def write(result: "CurrentBacktest", path: Path) -> None:
    heads = text.title(result), text.subtitle(result), text.caveats(result)
    path.write_text(page.whole(*heads, _sections(result), result.provenance["seadrift"]), encoding="utf-8")


def _sections(result: "CurrentBacktest") -> Iterator[str]:
    yield page.section(
        "Scores",
        "Errors are in m/s, for each of the eastward and northward components, u and v. Only observations count.",
        page.table(text.summary(result)) + page.notes(text.notes(result)),
    )
    yield page.section("Error by lead time", "Each observation has the same weight.", _picture(result, charts.errors))
    if charts.has_spread(result):
        yield page.section(
            "Calibration",
            "An honest spread lies on the black lines. Below them in the first two charts, or above in the third, it "
            "is too small.",
            _picture(result, charts.calibration),
        )
    if result.true_clouds:
        yield page.section(
            "Particles", text.DRIFT_NOTE, page.table(text.drift(result)) + _picture(result, charts.drift)
        )
        yield page.section(
            "Clouds",
            f"The same {CLOUD} particles are released at every issue time, and compared at the last lead. The first "
            "three figures are the mean, median and standard deviation of the distance between the centroids. Pairs "
            "are means, for the model and then for what it is set against.",
            page.table(text.clouds(result)),
        )
    yield page.section("Coverage", "Of the scored points, over the whole series.", _picture(result, charts.coverage))
    maps = [partial(charts.heat_maps, label) for label in text.ranked(result)[:_MOST_MAPPED]]
    yield page.section(
        "Error by point",
        f"For up to {_MOST_MAPPED} models, the best first, on one scale that stops at the 95th percentile.",
        page.picture("error by point", charts.to_png(result, maps, legend=False)),
    )
    yield page.section(
        "Scores over the points",
        "Each point has the same weight. Spearman's r is negative where the points that are seen less often err more.",
        page.table(text.over_points(result)),
    )
    reports = {k: e.model.training.get("report", ()) for k, e in result.entries.items() if e.model.forecaster.arrays()}
    body = page.models(result.entries, reports, result.provenance)
    yield page.section("Models", "Times are CPU seconds, for all of the forecasts together.", body)


def _picture(result: "CurrentBacktest", row: charts.Row) -> str:
    return page.picture(row.__name__, charts.to_png(result, [row]))

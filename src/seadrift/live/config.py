"""`Config`: what to watch, from a TOML file."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike
from seadrift.live.section import Section
from seadrift.live.webhook import Webhook
from seadrift.times import DAY

if TYPE_CHECKING:
    import shapely

    from seadrift.io.tabular.table import TableOptions

DRIFTER_ALERTS, REGION_ALERTS = ("aground", "silent", "drogue_lost"), ("enter", "leave")
WINDOW = 30 * DAY
"""The past that a cycle looks at. A drifter that is silent for longer is no longer followed."""

_GRIDS = ("currents", "wind", "waves")
_OF_FORCING = (*_GRIDS, "variables", "fetch")
_OF_FILES = ("files", "settle", "trust_last_line", "columns", "day_first", "time_zone", "sheet")
_OF_SERVICES = ("service", "area", "ids", "wmo")


@dataclass(frozen=True)
class Region:
    name: str
    area: "shapely.Geometry"
    kinds: tuple[str, ...]
    chance: float


@dataclass(frozen=True)
class Config:
    """Durations are in seconds."""

    file: Path
    output: Path
    interval: float
    fix_files: tuple[Path, ...]
    reading: "TableOptions"
    settle: float
    trust_last_line: bool
    service: Mapping[str, Any]
    """Keywords for `fetch`, if the fixes come from a service."""
    grids: Mapping[str, tuple[Path, ...]]
    variables: Mapping[str, tuple[str, ...]]
    fetched: tuple[str, ...] | None
    """The `sources` of `fetch_forcing`, or None if no forcing is fetched."""
    model: str
    settings: Mapping[str, Any]
    object: str | None
    hours: float
    forecast_every: float
    forecast_files: tuple[str, ...]
    online: bool
    update_every: float
    learn_from: float
    held_out: float
    alerts: tuple[str, ...]
    silent_after: float
    regions: tuple[Region, ...]
    webhook: Webhook | None

    @property
    def oldest(self) -> float:
        """The age beyond which a fix is of no use."""
        return max(WINDOW, self.online * (self.learn_from + self.held_out))


def example() -> str:
    return Path(__file__).with_name("example.toml").read_text(encoding="utf-8")


def output_of(path: PathLike) -> Path:
    """The folder of a watch, without the time that checking the rest takes."""
    return _output(_top(Path(path)))


def forcing_of(path: PathLike) -> tuple[dict[str, tuple[Path, ...]], dict[str, tuple[str, ...]]]:
    """A watch's `grids` and `variables`, without checking the rest, which may need its secrets."""
    return _grids(_top(Path(path)).part("forcing", _OF_FORCING))


def read_config(path: PathLike) -> Config:
    from seadrift.api.forecast_steps import MOST_HOURS

    top = _top(Path(path))
    fixes = top.part("fixes", (*_OF_FILES, *_OF_SERVICES))
    forcing = top.part("forcing", _OF_FORCING)
    forecast = top.part("forecast", ("model", "settings", "object", "hours", "every", "files"))
    update = top.part("update", ("online", "every", "learn_from", "held_out"))
    alerts = top.part("alerts", ("kinds", "silent_after"))
    (grids, variables), thing = _grids(forcing), forecast.get("object", str)
    config = Config(
        file=top.file,
        output=_output(top),
        interval=top.seconds("interval", "10min"),
        fix_files=fixes.paths("files"),
        reading=_reading(fixes),
        settle=fixes.seconds("settle", "30s"),
        trust_last_line=fixes.get("trust_last_line", bool, False),
        service=_service(fixes),
        grids=grids,
        variables=variables,
        fetched=_fetched(forcing),
        model=_name_or_file(forecast, forecast.get("model", str, "auto")),
        settings=forecast.get("settings", dict, {}),
        object=thing and _name_or_file(forecast, thing),
        hours=forecast.number("hours", 72, 1, MOST_HOURS),
        forecast_every=forecast.seconds("every", "6h", "1min"),
        forecast_files=_forecast_files(forecast),
        online=update.get("online", bool, True),
        update_every=update.seconds("every", "7d", "1h"),
        learn_from=update.seconds("learn_from", "35d", "2d"),
        held_out=update.seconds("held_out", "5d", "2d", 30),
        alerts=alerts.words("kinds", DRIFTER_ALERTS, among=DRIFTER_ALERTS),
        silent_after=alerts.seconds("silent_after", "24h", "1min", 29),
        regions=_regions(top),
        webhook=Webhook.of(top.part("webhook", ("url", "url_env", "token_env"))) if "webhook" in top else None,
    )
    inputs = [*config.fix_files, *(path for paths in config.grids.values() for path in paths)]
    if any(path.resolve().is_relative_to(config.output.resolve()) for path in inputs):
        raise top.wrong("output", f"The folder {config.output} holds the input; choose another.")
    return config


def _top(file: Path) -> Section:
    if not file.is_file():
        raise SeadriftError(f"There is no config {file}; check the name, or start from `seadrift watch --example`.")
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise SeadriftError(f"{file} is not UTF-8 text; save it again as that.") from None
    except tomllib.TOMLDecodeError as error:
        raise SeadriftError(
            f"{file} is not TOML: {error}; put text in quotes, and a path with backslashes in single quotes."
        ) from None
    keys = ("output", "interval", "fixes", "forcing", "forecast", "update", "alerts", "regions", "webhook")
    return Section(values, file.absolute(), "", keys)


def _output(top: Section) -> Path:
    return top.path(top.get("output", str, f"{top.file.stem}-watch"))


def _reading(fixes: Section) -> "TableOptions":
    roles = ("id", "time", "lon", "lat")
    columns = fixes.part("columns", roles)
    options = {role: columns.get(role, str) for role in roles if role in columns}
    options |= {key: fixes.get(key, kind) for key, kind in (("day_first", bool), ("time_zone", str), ("sheet", str))}
    return cast("TableOptions", options)


def _service(fixes: Section) -> dict[str, Any]:
    if bool(fixes.words("files")) == ("service" in fixes):
        raise fixes.wrong("", 'Say where the fixes come from; give either files = "FOLDER" or service = "NAME".')
    for key in _OF_FILES if "service" in fixes else _OF_SERVICES:
        if key in fixes:
            raise fixes.wrong(key, f"This does not apply to {'a service' if key in _OF_FILES else 'files'}; remove it.")
    if "service" not in fixes:
        return {}
    from seadrift.sources.catalogue import source_named
    from seadrift.sources.fix_source import FixSource

    name, area = fixes.get("service", str), _area(fixes) if "area" in fixes else None
    with fixes.about("service"):
        if not isinstance(source_named(name), FixSource):
            raise SeadriftError(f"The source {name} gives grids; name one of tracks, such as gdp-realtime.")
    if not (area or fixes.words("ids") or fixes.words("wmo")):
        raise fixes.wrong("", "Say which drifters to fetch; give area, ids or wmo.")
    return {"source": name, "area": area, "ids": fixes.words("ids"), "wmo": fixes.words("wmo")}


def _grids(forcing: Section) -> tuple[dict[str, tuple[Path, ...]], dict[str, tuple[str, ...]]]:
    variables = forcing.part("variables", _GRIDS)
    return (
        {name: paths for name in _GRIDS if (paths := forcing.paths(name))},
        {name: variables.words(name) for name in _GRIDS if name in variables},
    )


def _fetched(forcing: Section) -> tuple[str, ...] | None:
    from seadrift.sources.catalogue import source_named

    if isinstance(switch := forcing.raw("fetch", False), bool):
        return () if switch else None
    names = forcing.words("fetch")
    with forcing.about("fetch"):
        return tuple(source_named(name).name for name in names) or None


def _name_or_file(section: Section, word: str) -> str:
    return str(section.path(word)) if ".seadrift" in word.lower() else word


def _forecast_files(forecast: Section) -> tuple[str, ...]:
    from seadrift.results.forecast import Forecast

    for name in (names := forecast.words("files", ("forecast.csv", "forecast.png"))):
        if Path(name).name != name or Path(name).suffix.lower() not in Forecast.FORMATS:
            formats = " ".join(Forecast.FORMATS)
            raise forecast.wrong(
                "files", f"Cannot write {name}; give a name with no folder, ending in one of {formats}."
            )
    return names


def _regions(top: Section) -> tuple[Region, ...]:
    regions: dict[str, Region] = {}
    for part in top.parts("regions", ("name", "area", "kinds", "chance")):
        if not (name := part.get("name", str)) or name in regions:
            raise part.wrong("name", "Each region needs a name of its own; give one.")
        kinds = part.words("kinds", REGION_ALERTS, among=REGION_ALERTS)
        regions[name] = Region(name, _area(part), kinds, part.number("chance", 0.5, 0.01, 1))
    return tuple(regions.values())


def _area(section: Section) -> "shapely.Geometry":
    from seadrift.io.shapes import read_area

    given = section.area("area")
    with section.about("area"):
        return read_area(given)

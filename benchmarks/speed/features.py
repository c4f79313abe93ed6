"""The table of jobs: each feature as a line of Python and as a command, which read and write the same files.

A name in braces is an input: `{size}`, or a function in `inputs`, which is given the size if it takes one.
"""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    name: str
    unit: str
    small: int
    usual: int
    python: str
    command: str
    most_seconds: float = math.inf
    """The floor for the command at the largest size."""

    @property
    def sizes(self):
        return self.small, self.usual, 10 * self.usual

    @property
    def verb(self):
        return self.name.split()[0].strip(",")

    def amount(self, size):
        return f"{size:,} {self.unit.removesuffix('s' * (size == 1))}"


SEA, GRIDS = "sd.read_forcing({currents}, wind={wind})", "--currents {currents} --wind {wind}"
DRIFTERS, FIXES = ("drifters", 1, 100), ("fixes", 1000, 100_000)
SPILL = {"lon": -9.5, "lat": 39.45, "at": "2024-06-02"}
PLAN = {"target": [-10.4, 38.3, 15.0], "release": [-11.5, 38.0, -9.8, 40.0], "at": "2024-06-02", "members": 100}


def forecast(name, suffix, sea="None", grids=""):
    python = f"sd.forecast({{fleet}}, {sea}).save('out{suffix}')"
    return Feature(name, *DRIFTERS, python, f"forecast {{fleet}} {grids} -o out{suffix}")


def spill(name, usual, every, save, outputs):
    """Debris from one point off Portugal for 72 h, with the coast, wind and diffusion."""
    point, at = "{lon},{lat}".format(**SPILL), SPILL["at"]
    python = f"sd.simulate({SEA}, sd.Release({point}, {{size}}), at='{at}', every='{every}').save({save})"
    command = f"simulate {GRIDS} --from={point} --particles {{size}} --at {at} --every {every} {outputs}"
    return Feature(name, "particles", 100, usual, python, command)


def plan():
    """Where to release so as to pass through a circle within 72 h."""
    target, release = (",".join(map(str, PLAN[name])) for name in ("target", "release"))
    options = ", ".join(f"{name}={value!r}" for name, value in PLAN.items())
    python = f"sd.plan({SEA}, {options}, candidates={{size}}).save('out.csv', 'out.html')"
    command = f"plan {GRIDS} --target={target} --from={release} --at {PLAN['at']} --members {PLAN['members']}"
    command += " --candidates {size} -o out.csv -o out.html"
    return Feature("plan", "candidates", 20, 200, python, command, most_seconds=15)


def on_fixes(name, python, command):
    return Feature(name, *FIXES, python, command)


FEATURES = (
    forecast("forecast", ".csv"),
    forecast("forecast with grids", ".csv", SEA, GRIDS),
    *(forecast(f"forecast to {suffix}", suffix) for suffix in (".nc", ".geojson", ".kml", ".gpx", ".png", ".html")),
    Feature(
        "simulate, currents alone",
        *("particles", 100, 100_000),
        "sd.simulate(sd.read_forcing({ocean_currents}), {ocean_points}, every='6h', coast='none').save('out.nc')",
        "simulate --currents {ocean_currents} --from {ocean_points} --every 6h --coast none -o out.nc",
    ),
    spill("simulate with coast, wind and diffusion", 100_000, "6h", "'out.nc'", "-o out.nc"),
    *(
        spill(f"simulate to {suffix}", 10_000, "1h", f"'out{suffix}'", f"-o out{suffix}")
        for suffix in (".csv", ".geojson", ".png", ".gif", ".html")
    ),
    spill(
        "simulate to a density and landings",
        *(10_000, "1h"),
        "density='density.nc', landings='landings.csv'",
        "--density density.nc --landings landings.csv",
    ),
    plan(),
    Feature(
        "currents",
        *("cells", 100, 1000),
        "sd.forecast_currents({radar}).save('out.nc')",
        "currents {radar} -o out.nc",
    ),
    *(
        on_fixes(name, f"sd.screen({{fixes}}).save('{output}')", f"screen {{fixes}} -o {output}")
        for name, output in (("screen", "out.csv"), ("screen to .png", "out.png"), ("screen to .html", "out.html"))
    ),
    Feature("train", "drifters", 6, 20, "sd.train({fleet}).save('out.seadrift')", "train {fleet} -o out.seadrift"),
    Feature(
        "train de, with grids",
        *("drifters", 3, 20),
        f"sd.train({{fleet}}, {SEA}, model='de').save('out.seadrift')",
        f"train {{fleet}} {GRIDS} --model de -o out.seadrift",
    ),
    Feature(
        "train on currents",
        *("cells", 25, 100),
        "sd.train({radar}).save('out.seadrift')",
        "train {radar} -o out.seadrift",
    ),
    Feature(
        "backtest with grids and a report",
        *("drifters", 3, 20),
        f"sd.backtest({{fleet}}, {SEA}, hours=48).save('out.csv', 'out.html')",
        f"backtest {{fleet}} {GRIDS} --hours 48 -o out.csv -o out.html",
    ),
    on_fixes("read", "sd.info({fixes})", "info {fixes}"),
    on_fixes("convert", "sd.convert({fixes}, 'out.parquet')", "convert {fixes} -o out.parquet"),
    on_fixes("pack", "sd.pack({fixes}, 'out.sdpack')", "pack {fixes} -o out.sdpack"),
    on_fixes("unpack", "sd.unpack({archive}).save('out.csv')", "unpack {archive} -o out.csv"),
    on_fixes("fill", "sd.fill_gaps({fixes}, 'out.csv')", "fill {fixes} -o out.csv"),
)

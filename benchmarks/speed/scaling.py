"""Each feature at three sizes, and whether its cost grows faster than its job."""

import shlex
from string import Formatter

from .features import FEATURES
from .inputs import fields, tracks
from .measure import SEADRIFT, scratch, warm_calls, whole_process
from .report import cells, figure

NAMES_TO_PICK = {"features", *(feature.verb for feature in FEATURES)}

INPUTS = {
    "fleet": tracks.fleet,
    "fixes": tracks.fixes,
    "archive": tracks.archive,
    "radar": fields.radar,
    "currents": lambda _: fields.currents(),
    "wind": lambda _: fields.wind(),
    "ocean_currents": lambda _: fields.ocean() / "currents.nc",
    "ocean_points": lambda size: fields.ocean_seeds(size) / "seeds.csv",
}
_SLACK = 1.3
_TICK = 1e-4  # stands in for a time too short for the server's CPU clock
_NOISE_SECONDS, _NOISE_SHARE, _NOISE_MEGABYTES = 0.05, 0.15, 20  # the share is of the smallest size's time

METHOD = """\
*Python* is a call in a process that has made it before; *command* is the whole process. Both read and write the same
files. A call under half a second is the best of up to three, and the rest are single runs. Peaks are of the whole
process. *Growth* is the largest size's cost over the usual one's, and is in bold where CPU time or memory, beyond what
the smallest size needs, grows over 1.3 times as fast as the job, after an allowance for noise."""


def run(report):
    columns = "Python s", "CPU s", "Peak MB", "Command s", "CPU s", "Peak MB"
    report.table("Features", METHOD, "Feature", "Size", *columns)
    for feature in FEATURES:
        if report.wants("features", feature.verb):
            with report.attempt(feature.name):
                time_feature(report, feature)


def time_feature(report, feature):
    sizes = report.sizes(feature.sizes)
    lines = [filled(feature.python, size, repr) for size in sizes]
    calls, commands = [cost for cost, _ in warm_calls(f"{__package__}.warm", "statement", lines)], []
    for size, call in zip(sizes, calls, strict=True):
        with scratch() as folder:
            commands.append(whole_process(command_of(feature, size), folder))
        (wall, *rest), job = cells(commands[-1]), f"{feature.name}, {feature.amount(size)}"
        shortfall = f"{job}: {wall} s, over the limit of {feature.most_seconds:g}."
        wall = report.marked(wall, commands[-1].wall < feature.most_seconds, shortfall)
        report.row(feature.name * (size == sizes[0]), feature.amount(size), *cells(call), wall, *rest)
    if len(sizes) == 3:
        python = growth(report, f"{feature.name}, in Python", sizes, calls)
        report.row("", "*growth*", *python, *growth(report, f"{feature.name}, as a command", sizes, commands))


def command_of(feature, size):
    return [*SEADRIFT, *shlex.split(filled(feature.command, size, shlex.quote))]


def filled(template, size, quote):
    names = {name for _, name, _, _ in Formatter().parse(template)} - {None, "size"}
    return template.format(size=size, **{name: quote(str(INPUTS[name](size))) for name in names})


def growth(report, job, sizes, costs):
    """A cell for each measure. The wall time is not judged, as it depends on how many cores a size can use."""
    wall, cpu, megabytes = zip(*costs, strict=True)

    def ratio(values):
        return f"× {figure(values[2] / max(values[1], _TICK))}"

    def judged(what, values, noise):
        shortfall = f"{job}: {what} grows faster than the job ({ratio(values)})."
        return report.marked(ratio(values), not outgrows(sizes, values, noise), shortfall)

    cpu_noise = _NOISE_SECONDS + _NOISE_SHARE * cpu[0]
    return ratio(wall), judged("CPU time", cpu, cpu_noise), judged("memory", megabytes, _NOISE_MEGABYTES)


def outgrows(sizes, values, noise):
    """Fixed costs would hide it, so the smallest size's is taken off first."""
    job = (sizes[2] - sizes[0]) / (sizes[1] - sizes[0])
    return values[2] - values[0] > _SLACK * job * (max(values[1] - values[0], 0) + noise)

"""The first run after installing, when no kernel is compiled and no coast is cut."""

from .features import FEATURES
from .measure import SEADRIFT, scratch, whole_process
from .report import cells
from .scaling import command_of

NAMES_TO_PICK = {"first-run"}

_FIRSTS = "forecast", "simulate with coast, wind and diffusion", "pack"
_CACHES = "NUMBA_CACHE_DIR", "SEADRIFT_CACHE", "MPLCONFIGDIR"

METHOD = "Whole processes. Each command starts with empty kernel, coast and font caches, and is then run again."


def run(report):
    if not report.wants(*NAMES_TO_PICK):
        return
    columns = "First s", "CPU s", "Peak MB", "Second s", "CPU s", "Peak MB"
    report.table("The first run after installing", METHOD, "Command", *columns)
    commands = {"--help": [*SEADRIFT, "--help"], "demo": [*SEADRIFT, "demo"]}
    for feature in FEATURES:
        if feature.name in _FIRSTS:
            commands[f"{feature.name}, {feature.amount(feature.small)}"] = command_of(feature, feature.small)
    for name, words in list(commands.items())[-1 if report.small else 0 :]:
        with report.attempt(f"First {name}"), scratch() as folder:
            empty = {variable: str(folder / variable) for variable in _CACHES}
            report.row(name, *(cell for _ in range(2) for cell in cells(whole_process(words, folder, **empty))))

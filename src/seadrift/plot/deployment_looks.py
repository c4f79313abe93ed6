"""What the still and the interactive map of a plan share."""

from seadrift.planning.findings import Findings

SHADES = ("#fdf6d3", "#e3eeb0", "#a8d99a", "#5dbb8c", "#1f927f")
TARGET, DOUBTFUL = "#c0301c", "#8a63b8"
DOUBT = 0.1
"""The share of a point's members that may leave the data before it is marked."""


def path_name(found: Findings) -> str:
    return (
        "Some of the paths" if found.reach_km else "Paths from the best" if found.ranking.leaders else "Nearest paths"
    )

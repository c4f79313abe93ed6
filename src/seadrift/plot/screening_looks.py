"""What the still and the interactive maps of a screening share."""

from seadrift.plot.colours import AMBER, BLUE, FAINT, GREEN, ORANGE, RED
from seadrift.times import clock
from seadrift.tracks import Tracks

COLOURS = (BLUE, RED, FAINT, "#9aa7b1", GREEN, ORANGE, "#7b3fa0", AMBER)
"""By flag."""
NAMES = ("Good", "Bad fix", "Duplicate", "Stuck", "Ashore", "Aground", "Aboard", "Unusual", "Missing")


def period(fixes: Tracks) -> str:
    return f"{clock(fixes.time.min())} to {clock(fixes.time.max())} UTC"

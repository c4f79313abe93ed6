"""The share of the data that a backtest trains on."""

from seadrift.errors import SeadriftError


def checked_share(share: float | None, has_effect: bool, default: float) -> float:
    if share is None:
        return default
    if not 0 < share < 1:
        raise SeadriftError(f"The training share is {share:g}; give a number between 0 and 1, like 0.7.")
    if not has_effect:
        raise SeadriftError("A training share has no effect on this split; leave out --train-share.")
    return share

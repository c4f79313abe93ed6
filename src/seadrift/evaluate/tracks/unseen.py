"""Keeping a model from being scored on the tracks that it has learned from."""

import numpy as np

from seadrift.arrays import Floats, Texts
from seadrift.errors import SeadriftError
from seadrift.evaluate.entrants import learns
from seadrift.evaluate.tracks.trials import Trials
from seadrift.registry import Model, drifter_key
from seadrift.times import parse_time, to_seconds
from seadrift.wording import printable


def seen_spans(model: Model, ids: Texts) -> tuple[Floats, Floats]:
    """(tracks, 2) first and last seconds that the model has learned from, or NaN; and the same for all it has seen."""
    seen = model.seen if learns(model) else {}
    spans = {key: [to_seconds(parse_time(end)) for end in ends] for key, ends in seen.items()}
    own = [spans.get(drifter_key(name), [np.nan, np.nan]) for name in ids]
    return np.array(own, float), np.array(list(spans.values()), float).reshape(-1, 2)


def check_unseen(label: str, model: Model, ids: Texts, trials: Trials, leads: Floats) -> bool:
    """Refuse a model that has learned from the answers. Returns whether it saw other drifters on the same days."""
    own, every = seen_spans(model, ids)
    start, end = trials.issued, trials.issued + leads[trials.reach]
    if (seen := (own[trials.track, 0] < end) & (own[trials.track, 1] > start)).any():
        remedy = (
            "score other tracks, or later times with --train-until"
            if model.training
            else f"add --set {model.name}.from_scratch=true, or score other tracks"
        )
        raise SeadriftError(
            f"The model {printable(label)} has already learned from {seen.sum():,} of the {len(seen):,} cases (drifter "
            f"{printable(ids[trials.track[seen][0]], 32)}, for one), so its score would flatter it; {remedy}."
        )
    begun, over = np.searchsorted(np.sort(every[:, 0]), end), np.searchsorted(np.sort(every[:, 1]), start, "right")
    return bool((begun > over).any())

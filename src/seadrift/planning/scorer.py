"""`Scorer`: runs a survey's trials, in this process or on a cluster. The batches are the same either way."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seadrift.arrays import Ints
from seadrift.cluster import Cluster
from seadrift.planning.cover import best_cover
from seadrift.planning.scores import Scores, joined, rows_of
from seadrift.planning.survey import Survey

DOING = "Planning"


class Scorer:
    def __init__(self, survey: Survey, cluster: Cluster, report: Callable[[float], None]) -> None:
        """`report` is told of the members that are followed here. A cluster reports its own progress."""
        self.survey, self._cluster = survey, cluster
        work = survey.course.score
        self._start = cluster.starter(work if cluster.remote else partial(work, report=report))

    def score(self, trials: Ints, first: Ints | int, members: int) -> Scores:
        """A row for each trial, from the members numbered from its `first`."""
        steps = list(map(self._start, self.survey.batches(trials, first, members)))
        return rows_of(joined(self._cluster.collect(steps, DOING)), np.argsort(np.argsort(trials)))

    def score_and_choose(self, members: int, count: int) -> tuple[Scores, Ints]:
        """A row for every trial, and the trials that cover most. Their visits are large, and stay on the workers."""
        trials, cluster = self.survey.trials, self._cluster
        steps = list(map(self._start, self.survey.batches(trials, 0, members)))
        chosen = cluster.starter(partial(_choose, members, self.survey.candidate(trials), count))(*steps)
        scores = cluster.collect(list(map(cluster.starter(_without_visits), steps)), DOING)
        return joined(scores), cluster.collect([chosen], "Choosing")[0]


def _choose(members: int, candidate: Ints, count: int, *parts: Scores) -> Ints:
    return best_cover(np.concatenate([part["visits"] for part in parts]), members, candidate, count)


def _without_visits(scores: Scores) -> Scores:
    return {name: values for name, values in scores.items() if name != "visits"}

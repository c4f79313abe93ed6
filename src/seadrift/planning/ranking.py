"""Ranking the candidates, or choosing some together, with figures that the choice has not flattered.

The best of many noisy scores is too high. So one set of members scores every trial, a second orders the leaders,
and a third, which decides nothing, gives the figures reported for them. Within a set, all trials share their random
numbers, so that they differ by their place and time and not by luck.
"""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from seadrift.arrays import Floats, Ints
from seadrift.coast.areas import inside
from seadrift.planning.cover import fleets_cover
from seadrift.planning.scorer import Scorer
from seadrift.planning.scores import Scores, joined, rows_of
from seadrift.planning.survey import Survey

AIMS = {"chance": "chance", "time": "hours_inside", "landing": "landed"}
"""What a plan can rank by, and its column."""
LEADERS = 10

_RIVALS, _TIMES_A_RIVAL = 20, 3
_MOST_FRESH = 1000  # members, unless the first set has more


@dataclass(frozen=True)
class Members:
    """How many the first set has, and each of the two fresh ones."""

    first: int
    fresh: int

    @classmethod
    def from_first(cls, members: int) -> "Members":
        return cls(members, max(min(10 * members, _MOST_FRESH), members))

    def in_all(self, candidates: int, times: int, choose: int | None) -> int:
        """The most that a plan follows."""
        rivals = 0 if choose else min(candidates, _RIVALS) * min(times, _TIMES_A_RIVAL)
        return candidates * times * self.first + (rivals + min(choose or LEADERS, candidates)) * self.fresh


@dataclass(frozen=True, eq=False)
class Ranking:
    trials: Ints
    """The best of each candidate, in order."""
    scores: Scores
    """Of those trials."""
    leaders: int
    """How many, at the top, have figures from the third set of members."""
    by_time: Floats
    """On (time, candidate): the score of every trial, from the first set."""
    covered: Floats | None = None
    """If the leaders were chosen together: on (leader, fleet), the share covered by it and those before."""
    site_chances: Floats | None = None
    """And the chance that each site is covered."""


def rank(scorer: Scorer, aim: str, members: Members) -> Ranking:
    survey = scorer.survey
    first = scorer.score(survey.trials, 0, members.first)
    order = _order(survey, first, aim)
    useful = order[first[AIMS[aim]][order] > 0]
    if survey.course.certain or not len(useful):
        leaders = _once_each(survey, useful)[:LEADERS]
        return _ranking(survey, first, order, aim, leaders, rows_of(first, leaders))
    points = survey.candidate(useful)
    near_the_top = survey.candidate(_once_each(survey, useful)[:_RIVALS])
    rivals = np.concatenate([useful[points == point][:_TIMES_A_RIVAL] for point in near_the_top])
    second = scorer.score(rivals, members.first, members.fresh)
    leaders = _once_each(survey, rivals[_order(survey, second, aim)])[:LEADERS]
    third = scorer.score(leaders, members.first + members.fresh, members.fresh)
    return _ranking(survey, first, order, aim, leaders, third)


def choose_together(scorer: Scorer, aim: str, members: Members, count: int) -> Ranking:
    """Each member of the third set is a fleet, with one drifter at each point and a luck of its own for each."""
    survey, (first, chosen) = scorer.survey, scorer.score_and_choose(members.first, count)
    stride = members.fresh * max(len(survey.course.scenario.forcing.ensemble), 1)  # a fleet shares its sea
    third = scorer.score(chosen, members.first + stride * np.arange(count), members.fresh)
    covered, unseen = fleets_cover(third.pop("seen")), np.prod(1 - third.pop("visits") / members.fresh, axis=0)
    ranking = _ranking(survey, first, _order(survey, first, aim), aim, chosen, third)
    return replace(ranking, covered=covered, site_chances=1 - unseen)


def _ranking(survey: Survey, first: Scores, order: Ints, aim: str, leaders: Ints, of_leaders: Scores) -> Ranking:
    trials = _once_each(survey, np.concatenate([leaders, order]))
    scores = joined([of_leaders, rows_of(first, trials[len(leaders) :])])
    del scores["end"]
    return Ranking(trials, scores, len(leaders), first[AIMS[aim]].reshape(len(survey.waits), -1))


def _order(survey: Survey, scores: Scores, aim: str) -> Ints:
    """Ties go to the likelier, then the longer inside, and then to those that end deepest in or least far out."""
    target, end = survey.course.target, scores["end"]
    edge = target.simplify(target.length / 500).boundary
    depth = shapely.distance(edge, shapely.points(end.real, end.imag)) * (2 * inside(target, end.real, end.imag) - 1)
    return np.lexsort([-depth.round(6), -scores["hours_inside"], -scores["chance"], -scores[AIMS[aim]]])


def _once_each(survey: Survey, trials: Ints) -> Ints:
    """The first trial of each candidate, in the same order."""
    return trials[np.sort(np.unique(survey.candidate(trials), return_index=True)[1])]

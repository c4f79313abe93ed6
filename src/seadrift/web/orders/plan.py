"""The job `plan`."""

from typing import Annotated, Any

import shapely
from pydantic import ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import PydanticCustomError, ValidationError

from seadrift.api.plan import plan
from seadrift.engine.fine_models import default_step
from seadrift.engine.scenario import DEFAULT_HOURS
from seadrift.fields import Forcing
from seadrift.planning import checks
from seadrift.planning.places import read_place
from seadrift.planning.ranking import Members
from seadrift.times import HOUR
from seadrift.web.fleet import records
from seadrift.web.forms import Count, Word
from seadrift.web.limits import within
from seadrift.web.orders.order import Made, Order
from seadrift.web.site import Site

_MOST_LISTED = 100
_BYTES_A_TRIAL = 200


def _any_shape(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
    try:
        return check(value)
    except ValidationError:
        forms = "give [lon, lat], [lon, lat, km], [west, south, east, north], a list of vertices, or GeoJSON"
        raise PydanticCustomError("shape", forms) from None


Shape = Annotated[list[float] | list[list[float]] | dict[str, Any], WrapValidator(_any_shape)]
"""Never text, which `plan` would take for the name of a file."""


class PlanOrder(Order):
    target: Shape
    release: Shape | None = None
    at: Word | None = None
    window: Word | None = None
    every: Word | None = None
    hours: float | None = None
    by: Word | None = None
    within_km: float | None = None
    choose: Count | None = None
    reach_km: float | None = None
    candidates: Count = 500
    members: Count = 100
    object: Word | None = None
    windage: float | None = None
    diffusivity: float | None = None
    extend: Word | None = None
    seed: Count = 0

    def make(self, site: Site, forcing: Forcing) -> Made:
        checks.numbers(self.hours, self.candidates, self.members, self.choose, self.reach_km)
        release, times = read_place(self.release or self.target), len(checks.waits(self.window, self.every))
        points = self.candidates if release.length or not self.release else shapely.get_num_coordinates(release)
        steps = (self.hours or DEFAULT_HOURS) * HOUR / default_step(forcing.current)
        work = steps * Members.from_first(self.members).in_all(int(points), times, self.choose)
        within(work, site.limits.particle_steps, "particle-steps", "give fewer candidates, members, times or hours")
        result = plan(
            forcing,
            object=site.choices.object(self.object, self.windage),
            extend=None if self.extend is None else site.choices.model(self.extend, "currents"),
            **self.model_dump(exclude={"forcing", "object", "windage", "extend"}),
        )
        summary = {"points": records(result.to_pandas().head(_MOST_LISTED)), "coverage": result.coverage}
        return Made("plan", result, _BYTES_A_TRIAL * int(points) * times, result.notes, summary, {})

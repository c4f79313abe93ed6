"""The job `simulate`."""

from seadrift.api.simulate import simulate
from seadrift.engine.release import CLOUD_PARTICLES, Release
from seadrift.fields import Forcing
from seadrift.results.density import Density
from seadrift.results.landings import Landings
from seadrift.times import HOUR
from seadrift.web.fleet import records
from seadrift.web.forms import Count, Word
from seadrift.web.limits import within
from seadrift.web.orders.order import Made, Order, writers
from seadrift.web.site import Site

_BYTES_A_ROW, _BYTES_A_PARTICLE = 17, 200


class SimulateOrder(Order):
    lon: float
    lat: float
    particles: Count = CLOUD_PARTICLES
    radius_km: float = 0.0
    over: Word | None = None
    at: Word | None = None
    hours: float | None = None
    step: Word | None = None
    every: Word = "1h"
    object: Word | None = None
    windage: float | None = None
    diffusivity: float | None = None
    coast: Word = "beach"
    beaching: float | None = None
    extend: Word | None = None
    seed: Count = 0

    def make(self, site: Site, forcing: Forcing) -> Made:
        within(self.particles, site.limits.particles, "particles", "release fewer")
        run = simulate(
            forcing,
            Release(self.lon, self.lat, self.particles, over=self.over, radius_km=self.radius_km),
            object=site.choices.object(self.object, self.windage),
            extend=None if self.extend is None else site.choices.model(self.extend, "currents"),
            **self.model_dump(include={"at", "hours", "step", "every", "diffusivity", "coast", "beaching", "seed"}),
        )
        settings, limits = run.provenance["settings"], site.limits
        times, steps = (abs(settings["hours"]) * HOUR / settings[f"{key}_seconds"] for key in ("every", "step"))
        within(times, limits.times, "output times", "give fewer hours or a longer `every`")
        within(times * self.particles, limits.particle_rows, "rows", "give fewer particles or a longer `every`")
        within(steps * self.particles, limits.particle_steps, "particle-steps", "give fewer hours or particles")
        rows = run.paths.lon.size  # held, so that the map and each download replay the run and do not repeat it
        summary = {"terms": run.terms, "fates": run.fates(), "landings": records(run.landings().to_pandas())}
        files = writers("landings", Landings.FORMATS, lambda path: run.save(landings=path))
        files |= writers("density", Density.FORMATS, lambda path: run.save(density=path))
        files |= writers("cloud", (".csv", ".parquet"), lambda path: run.save(cloud=path))
        nbytes = _BYTES_A_ROW * rows + _BYTES_A_PARTICLE * self.particles
        return Made("simulation", run, nbytes, run.notes, summary, files)

"""A job in OpenDrift 1.14: no logging, vertical motion or Stokes drift, and only positions written.

Land is the model's own mask, which is quicker than GSHHG, except on triangles, whose reader has none.
"""

from datetime import datetime, timedelta

from opendrift.models.oceandrift import OceanDrift
from opendrift.readers import reader_netCDF_CF_generic, reader_netCDF_CF_unstructured, reader_ROMS_native

from .job import STEP, WINDAGE, Job, save_afloat


def reader(job):
    if job.grid == "roms":
        return reader_ROMS_native.Reader(job.currents, destagger_velocity=job.centred)
    return (reader_netCDF_CF_unstructured if job.grid == "triangles" else reader_netCDF_CF_generic).Reader(job.currents)


def main():
    job, lon, lat = Job.given()
    run = OceanDrift(loglevel=50)
    run.add_reader(reader(job))
    settings = {
        "drift:advection_scheme": "runge-kutta4",
        "drift:vertical_advection": False,
        "drift:vertical_mixing": False,
        "drift:stokes_drift": False,
        "environment:constant:horizontal_diffusivity": job.diffusivity,
        "environment:constant:sea_floor_depth_below_sea_level": 100,
        "general:use_auto_landmask": bool(job.wind) and job.grid == "triangles",
        "general:coastline_approximation_precision": None,
        "seed:ocean_only": False,
    }
    if job.wind:
        run.add_reader(reader_netCDF_CF_generic.Reader(job.wind))
    else:
        settings |= {"general:coastline_action": "none", "environment:constant:land_binary_mask": 0}
    for name, value in settings.items():
        run.set_config(name, value)
    run.seed_elements(lon, lat, time=datetime.fromisoformat(job.start), wind_drift_factor=WINDAGE if job.wind else 0)
    run.run(
        duration=timedelta(hours=job.hours),
        time_step=STEP,
        time_step_output=job.every_hours * 3600,
        outfile="opendrift.nc",
        export_variables=["lon", "lat"],
    )
    save_afloat(run.elements.lon, run.elements.lat)
    if job.maps:
        run.plot(filename="map.png", fast=True)  # its quickest coast, which needs no download
        run.animation(filename="map.gif", fast=True)


if __name__ == "__main__":
    main()

"""A job with currents alone in Parcels 4: the field in NumPy arrays, which is its quickest, and Parquet output."""

import numpy as np
import parcels
import xarray as xr

from .job import STEP, Job, save_afloat


def main():
    job, lon, lat = Job.given()
    file = xr.load_dataset(job.currents)
    described = parcels.convert.copernicusmarine_to_sgrid(fields={"U": file.u, "V": file.v})
    particles = parcels.ParticleSet(parcels.FieldSet.from_sgrid_conventions(described, mesh="spherical"), x=lon, y=lat)
    particles.execute(
        parcels.kernels.AdvectionRK4,
        dt=np.timedelta64(STEP, "s"),
        runtime=np.timedelta64(job.hours, "h"),
        output_file=parcels.ParticleFile("parcels.parquet", outputdt=np.timedelta64(job.every_hours, "h"), mode="w"),
        verbose_progress=False,
    )
    save_afloat(particles.x, particles.y)


if __name__ == "__main__":
    main()

"""A job in Parcels 3.1: compiled kernels, fields in memory, and one Zarr chunk for each output time.

On a projected grid it works in the projection's metres, which spares it the search of a curvilinear grid.
"""

import math

import numpy as np
import parcels
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view
from parcels import ParcelsRandom

from .job import STEP, WINDAGE, Job, save_afloat

_SPARSE = 16  # points of a projected grid to one of its wind


def beach(particle, fieldset, time):
    # Parcels miscompiles a look-up inside the condition.
    ashore = fieldset.land[time, particle.depth, particle.lat, particle.lon, particle]
    if ashore > 0.5:
        particle.delete()


def blow_and_diffuse(particle, fieldset, time):
    east, north = fieldset.wind[time, particle.depth, particle.lat, particle.lon, particle]
    squeeze = math.cos(particle.lat * fieldset.radians_a_unit)
    # Parcels declares these two. Uniform kicks of the right variance are its cheapest.
    particle_dlon += fieldset.push * east + ParcelsRandom.uniform(-1.0, 1.0) * fieldset.kick / squeeze  # noqa: F821, F841
    particle_dlat += fieldset.push * north + ParcelsRandom.uniform(-1.0, 1.0) * fieldset.kick  # noqa: F821, F841


def surface(variable):
    """On (time, row, column), with 0 on land."""
    top = {dim: -1 if dim == "s_rho" else 0 for dim in variable.dims[1:-2]}
    return np.nan_to_num(variable.isel(top).values)


def velocities(file):
    return (surface(file[name]) for name in ("u", "v", "uo", "vo", "water_u", "water_v") if name in file)


def places(file):
    return (file[name].values for name in ("lon", "lat", "longitude", "latitude") if name in file.variables)


def seconds(times, job):
    return (times.values - np.datetime64(job.start)) / np.timedelta64(1, "s")


def staggered(file, job):
    """ROMS counts its faces as NEMO does, once every array is cut to the shape of the corners."""
    cut = ..., slice(file.sizes["eta_rho"] - 1), slice(file.sizes["xi_rho"] - 1)
    u, v = ((surface(file[name]) * file[f"mask_{name}"].values.round())[cut] for name in "uv")
    time = seconds(file.ocean_time, job)
    if job.centred:
        along = (u[:, 1:, 1:] + u[:, 1:, :-1] + 1j * (v[:, 1:, 1:] + v[:, :-1, 1:])) / 2
        angle, lon, lat = (file[name].values[cut][1:, 1:] for name in ("angle", "lon_rho", "lat_rho"))
        current = along * np.exp(1j * angle)
        return parcels.FieldSet.from_data(
            {"U": current.real, "V": current.imag}, {"lon": lon, "lat": lat, "time": time}
        )
    # Not from `lon_psi` and `lat_psi`, which a real subset may hold as zeros.
    corners = (sliding_window_view(file[name].values, (2, 2)).mean(axis=(2, 3)) for name in ("lon_rho", "lat_rho"))
    grid = parcels.Grid.create_grid(*corners, None, time, parcels.TimeConverter(0), "spherical")
    return parcels.FieldSet(
        *(parcels.Field(name, each, grid=grid, interp_method="cgrid_velocity") for name, each in (("U", u), ("V", v)))
    )


def projection_of(file):
    from pyproj import Proj

    return Proj(file[file.u.grid_mapping].proj4)


def currents(file, job):
    if job.grid == "roms":
        return staggered(file, job)
    (u, v), (x, y), mesh = velocities(file), places(file), "spherical"
    if job.grid == "projected":
        scale = projection_of(file).get_factors(x, y).parallel_scale.astype(np.float32)
        u, v, x, y, mesh = u * scale, v * scale, file[file.u.dims[-1]].values, file[file.u.dims[-2]].values, "flat"
    return parcels.FieldSet.from_data(
        {"U": u, "V": v}, {"lon": x, "lat": y, "time": seconds(file.time, job)}, mesh=mesh
    )


def add_wind(fields, file, job):
    wind = xr.load_dataset(job.wind)
    u, v, x, y = wind.u.values, wind.v.values, wind.lon.values, wind.lat.values
    if job.grid == "projected":
        sparse = file.isel({dim: np.r_[: file.sizes[dim] - 1 : _SPARSE, -1] for dim in "xy"})
        wind = wind.interp(lon=sparse.lon, lat=sparse.lat).transpose("time", "y", "x")
        turn = projection_of(file).get_factors(*places(sparse)).meridian_convergence
        along = (wind.u + 1j * wind.v).values * np.exp(1j * np.radians(turn))
        u, v, x, y = along.real, along.imag, sparse.x.values, sparse.y.values
    grid = parcels.RectilinearZGrid(x, y, time=seconds(wind.time, job), mesh=fields.U.grid.mesh)
    parts = [parcels.Field(f"wind_{kind}", each, grid=grid, fieldtype=kind) for kind, each in (("U", u), ("V", v))]
    for part in parts:
        fields.add_field(part)
    fields.add_vector_field(parcels.VectorField("wind", *parts))
    fields.add_constant("push", WINDAGE * STEP)


def add_land(fields, file, job):
    """On the current's own grid, so that the cell is looked for once."""
    land, method = (1 - file.mask_rho[:-1, :-1], "cgrid_tracer") if job.grid == "roms" else (file.land, "nearest")
    at_all_times = np.broadcast_to(land.values.astype(np.float32), fields.U.data.shape).copy()
    fields.add_field(parcels.Field("land", at_all_times, grid=fields.U.grid, interp_method=method))


def main():
    job, x, y = Job.given()
    file = xr.open_dataset(job.currents)
    fields, kernels, flat = currents(file, job), [parcels.AdvectionRK4], job.grid == "projected"
    if flat:
        x, y = projection_of(file)(x, y)
    elif fields.U.grid.lon.min() > 180:
        x = x % 360
    if job.wind:
        add_wind(fields, file, job)
        add_land(fields, file, job)
        fields.add_constant("kick", math.sqrt(6 * job.diffusivity * STEP) / (1 if flat else 1852 * 60))
        fields.add_constant("radians_a_unit", 0 if flat else math.pi / 180)
        kernels += [blow_and_diffuse, beach]
    # Single precision is faster, but a C-grid needs double.
    precision = np.float64 if job.exact or job.grid == "roms" else np.float32
    particles = parcels.ParticleSet(fields, parcels.JITParticle, lon=x, lat=y, time=0.0, lonlatdepth_dtype=precision)
    if job.grid == "roms":
        particles.populate_indices()
    output = particles.ParticleFile("parcels.zarr", outputdt=job.every_hours * 3600.0, chunks=(len(x), 1))
    particles.execute(kernels, dt=STEP, runtime=job.hours * 3600.0, output_file=output, verbose_progress=False)
    # `lon` and `lat` are a step behind.
    end = [particles.particledata.data[f"{name}_nextloop"] for name in ("lon", "lat")]
    save_afloat(*(projection_of(file)(*end, inverse=True) if flat else end))


if __name__ == "__main__":
    main()

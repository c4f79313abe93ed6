"""A job in OceanTracker 0.5, in two dimensions, on every core, with its compiled code cached on disk.

It turns every grid into triangles with values at the nodes, and reads no separate wind file. So it is given that form
ready made, and its time leaves out the conversion. It has no windage or beaching of its own; both are added here.
"""

import os

os.environ["OCEANTRACKER_NUMBA_CACHING"] = "1"  # read on import

from pathlib import Path

import numba
import numpy as np
from oceantracker.main import OceanTracker
from oceantracker.reader._base_unstructured_reader import _BaseUnstructuredReader
from oceantracker.shared_info import shared_info as shared
from oceantracker.trajectory_modifiers._base_trajectory_modifers import _BaseTrajectoryModifier
from oceantracker.velocity_modifiers._base_velocity_modifer import _VelocityModiferBase

from .job import STEP, WINDAGE, Job, save_afloat

UNWRITTEN = "water_velocity wind_velocity tide water_depth age time_released dry_cell_index"


class NodeReader(_BaseUnstructuredReader):
    def add_hindcast_info(self):
        self.info["num_nodes"] = self.info["dims"]["node"]

    def read_horizontal_grid_coords(self, grid):
        grid["x"] = np.column_stack([self.dataset.read_variable(name).data for name in ("lon", "lat")])

    def read_triangles(self, grid):
        grid["triangles"] = self.dataset.read_variable("triangles").data

    def read_dry_cell_data(self, nt_index, buffer_index):
        self.grid["is_dry_cell_buffer"][buffer_index] = 0

    def read_file_var_as_4D_nodal_values(self, var_name, var_info, nt=None):
        return self.dataset.read_variable(var_name, nt=nt).data.reshape(-1, self.info["num_nodes"], 1, 1)


@numba.njit(parallel=True, cache=True)
def blow(velocity, wind, active):
    for k in numba.prange(len(active)):
        for axis in range(2):
            velocity[active[k], axis] += WINDAGE * wind[active[k], axis]


class Windage(_VelocityModiferBase):
    def update(self, n_time_step, time_sec, active):
        held = shared.class_roles.particle_properties
        blow(held["velocity_modifier"].data, held["wind_velocity"].data, active)


class Beaching(_BaseTrajectoryModifier):
    """Removes the particles whose step ended beyond the mesh, so that they cost nothing more."""

    def update(self, n_time_step, time_sec, active):
        held = shared.class_roles.particle_properties
        search, flags = held["cell_search_status"], shared.cell_search_status_flags
        ashore = active[search.data[active] == flags.hit_domain_boundary]
        held["status"].set_values(shared.particle_status_flags.dead, ashore)
        search.set_values(flags.ok, ashore)  # or the next search would put them back at sea


def main():
    job, lon, lat = Job.given()
    tracker, wind = OceanTracker(), {"wind_velocity": ["wind_u", "wind_v"]} if job.wind else {}
    tracker.settings(
        run_output_dir=str(Path("oceantracker").resolve()),
        time_step=STEP,
        max_run_duration=job.hours * 3600,
        processors=int(os.environ.get("NUMBA_NUM_THREADS", os.cpu_count())),
        NUMBA_cache_code=True,
        particle_buffer_initial_size=len(lon) + 1,
        screen_output_time_interval=job.hours * 3600,
        use_dispersion=bool(job.diffusivity),
        use_resuspension=False,
        block_dry_cells=False,
        write_dry_cell_flag=False,
    )
    tracker.add_class(
        "reader",
        class_name=f"{__spec__.name}.NodeReader",
        input_dir=str(Path(job.currents).parent),
        file_mask=Path(job.currents).name,
        geographic_coords=True,
        all_z_dims=["level"],
        dimension_map={"node": "node"},
        grid_variable_map={"time": "time", "x": "lon", "y": "lat"},
        field_variable_map={"water_velocity": ["water_u", "water_v"], "water_depth": "h", "tide": "zeta"} | wind,
        load_fields=list(wind),
    )
    if job.wind:
        tracker.add_class("dispersion", A_H=job.diffusivity)
        tracker.add_class("velocity_modifiers", name="windage", class_name=f"{__spec__.name}.Windage")
        tracker.add_class("trajectory_modifiers", name="beaching", class_name=f"{__spec__.name}.Beaching")
    tracker.add_class("release_groups", name="seeds", points=np.column_stack([lon, lat]), pulse_size=1)
    tracker.add_class(
        "tracks_writer",
        convert=False,
        update_interval=job.every_hours * 3600,
        turn_off_write_particle_properties_list=UNWRITTEN.split(),
    )
    tracker.run()
    held = shared.class_roles.particle_properties
    save_afloat(*held["x"].used_buffer()[held["status"].used_buffer() == shared.particle_status_flags.moving].T)


if __name__ == "__main__":
    main()

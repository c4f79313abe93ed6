"""Sharing work among the workers of a Dask cluster. Dask is imported only when there is a scheduler.

    with connect(scheduler, inputs) as cluster:
        for result in cluster.map(partial(work, forcing), parts, "Working"):
            ...

Forcing that was read from files travels as their names. Workers write a folder's parts with `io.output.staged_part`.
"""

from seadrift.cluster.connection import Scheduler, connect
from seadrift.cluster.local import Cluster, Later

__all__ = ["Cluster", "Later", "Scheduler", "connect"]

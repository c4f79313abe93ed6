"""Triangles over the sea, in one piece and with a simple outline, as a model's mesh has."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay

from seadrift.coast import on_land

_RINGS = {0.003: (0, 4e3), 0.006: (4e3, 15e3), 0.012: (15e3, 60e3), 0.03: (60e3, np.inf)}  # degrees apart: offshore
_STRETCH = 1.28  # degrees of longitude as long as one of latitude


def graded(offshore, box):
    """Nodes 330 m apart at the shore and 3.3 km apart far from it, numbered row by row, and their triangles."""
    random, rings = np.random.default_rng(0), []
    for apart, (near, far) in _RINGS.items():
        nodes = np.add.outer(
            1j * np.arange(box.south, box.north, apart), np.arange(box.west, box.east, apart * _STRETCH)
        )
        distance = np.abs(offshore(nodes.real, nodes.imag))
        nodes = nodes[(distance >= near) & (distance < far)]
        rings.append(nodes + apart * random.uniform(-0.2, 0.2, (len(nodes), 2)) @ [1, 1j])
    nodes = np.concatenate(rings)
    nodes = nodes[np.lexsort((nodes.real, nodes.imag.round(2)))]
    lon, lat = nodes.real, nodes.imag
    triangles = Delaunay(np.c_[lon / _STRETCH, lat]).simplices
    # The hull's triangles are slivers.
    inner = (np.minimum(lon - box.west, box.east - lon) > 0.05) & (np.minimum(lat - box.south, box.north - lat) > 0.05)
    triangles = triangles[(inner & ~on_land(lon, lat))[triangles].all(axis=1)]
    return _tidied(lon, lat, triangles[np.argsort(triangles.min(axis=1))])


def split(lon, lat):
    """The points of a structured grid that are at sea, with two triangles to a cell."""
    triangles = halved_cells(lon.shape)
    return _tidied(lon.ravel(), lat.ravel(), triangles[~on_land(lon, lat).ravel()[triangles].any(axis=1)])


def halved_cells(shape):
    node = np.arange(np.prod(shape)).reshape(shape)
    a, b, c, d = node[:-1, :-1], node[:-1, 1:], node[1:, 1:], node[1:, :-1]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def _tidied(lon, lat, triangles):
    """Without ponds, nodes where the outline touches itself, or unused nodes."""
    while True:
        ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
        edges = coo_array((np.ones(triangles.size), ends), (len(lon), len(lon))).tocsr()
        _, piece = connected_components(edges, directed=False)
        outline_edges = abs(edges - edges.T).sum(axis=1)  # an inner edge is walked once each way
        sound = ((outline_edges <= 2) & (piece == np.bincount(piece).argmax()))[triangles].all(axis=1)
        if sound.all():
            used, renumbered = np.unique(triangles, return_inverse=True)
            return lon[used], lat[used], renumbered.reshape(-1, 3)
        triangles = triangles[sound]

"""Fetched grids as a `Forcing`."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from seadrift.fields import Field, Forcing, LazyFields
from seadrift.io.forcing import read_forcing
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.sources.grids import Grid


def as_forcing(grids: Sequence[Grid], depth: float | None = None, given: Forcing | None = None) -> Forcing:
    """Later currents go behind the first. What is `given` stays as it is."""
    by_role = {option: [grid for grid in grids if grid.role == option] for option in OPTION_OF_ROLE.values()}
    firsts: dict[str, Any] = {option: own[0].dataset for option, own in by_role.items() if own}
    fetched = read_forcing(**firsts, behind=[grid.dataset for grid in by_role["currents"][1:]], depth=depth)
    fields: dict[str, Any] = {
        role: _marked(field, by_role[OPTION_OF_ROLE[role]]) for role, field in fetched.fields.items()
    }
    base = given or Forcing()
    fields |= base.fields
    return replace(
        base,
        **fields,
        notes=(*base.notes, *(note for grid in grids for note in grid.notes), *fetched.notes),
        extras=LazyFields(lambda: ChainMap(dict(base.extras), dict(fetched.extras))),
        files=(*base.files, *fetched.files),
        depth=base.depth if base.current else fetched.depth,
    )


def _marked(field: Field, grids: Sequence[Grid]) -> Field:
    """So that the tiles between far-apart drifters, which were not fetched, are not taken for land."""
    if not grids:
        return field
    kept = grids[0].region.holds(field.lon, field.lat)
    return replace(field, kept=None if kept.all() else kept, behind=field.behind and _marked(field.behind, grids[1:]))

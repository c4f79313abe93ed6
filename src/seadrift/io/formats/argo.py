"""What sets Argo floats apart: most rows are readings under water, and times may have been corrected."""

import numpy as np
import pandas as pd

from seadrift.arrays import Bools, Floats, Texts, Times
from seadrift.io.tabular import cells
from seadrift.io.tabular.table import Table
from seadrift.wording import counted


def use_adjusted_times(table: Table) -> None:
    """Of a NetCDF file. A time corrected for the float's clock replaces the raw one, and brings its own flag."""
    frame = table.frame
    if {"JULD", "JULD_QC", "JULD_ADJUSTED", "JULD_ADJUSTED_QC"} <= set(frame) and table.options.get("time") == "JULD":
        raw = frame["JULD_ADJUSTED"].isna()
        frame["JULD"] = frame["JULD"].where(raw, frame["JULD_ADJUSTED"])
        frame["JULD_QC"] = frame["JULD_QC"].where(raw, frame["JULD_ADJUSTED_QC"])


def surfacings(table: Table, ids: Texts, time: Times, lon: Floats, keep: Bools) -> Bools:
    """Of the rows to keep, one for each fix: that of its shallowest reading. Other tables keep them all."""
    headings = {heading.lower().partition(" ")[0]: heading for heading in table.frame}
    if not {"platform_number", "position_qc"} <= headings.keys():
        return keep
    rows = pd.DataFrame({"id": ids, "time": time, "lon": lon})[keep & ~np.isnan(lon)]
    if "pres" in headings:
        rows = rows.iloc[np.argsort(cells.numbers(table.frame[headings["pres"]])[rows.index], kind="stable")]
    if rows.empty:
        return keep
    fixes = np.zeros(len(keep), bool)
    fixes[rows.drop_duplicates().index] = True
    others = keep.sum() - fixes.sum()
    table.notes.append(
        f"{table.name} is of Argo floats, which drift at depth between fixes and not at the surface"
        + (f"; {counted(others, 'row')} with no good position of their own are left out." if others else ".")
    )
    return fixes

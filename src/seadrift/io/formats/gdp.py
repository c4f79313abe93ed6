"""The Global Drifter Program's `buoydata` files, which have no headings, and the directory that goes with them."""

import re

import numpy as np
import pandas as pd

from seadrift.io import files
from seadrift.io.formats.inputs import Input, each_input
from seadrift.io.tabular.measurements import UNCERTAIN_LOSSES
from seadrift.io.tabular.table import Table, TableOptions
from seadrift.wording import counted

_NUMBER = r"\s+-?\d*\.\d+(E[+-]\d+)?"
_FIX = re.compile(rf"\s*\d+\s+[01]?\d\s+[0-3]?\d\.\d+\s+(19|20)\d\d({_NUMBER}){{9}}\s*")
_DATE = r"\d{4}/\d\d/\d\d \d\d:\d\d"
_ENTRY = re.compile(
    rf"\s*(?P<id>\d+)\s+(?P<WMO>\d+)\s+(?P<expno>\d+)\s+(?P<type>\S*)\s+(?P<deploy_date>{_DATE})\s+\S+\s+\S+"
    rf"\s+(?P<end_date>{_DATE})\s+\S+\s+\S+\s+(?P<drogue_lost_date>{_DATE})\s+(?P<typedeath>\d)\s*"
)
_SPEEDS = ["ve", "vn", "speed"]
_MEASURED = ["lat", "lon", "sst", *_SPEEDS, "lat_variance", "lon_variance", "sst_variance"]
_NO_VALUE = 999.999


class Directory(files.NotTracks):
    """A file that describes drifters, and is read with their fixes."""


def read_buoydata(file: Input, first_line: str, options: TableOptions) -> Table | None:
    """None if it is some other file."""
    if _ENTRY.fullmatch(first_line):
        raise Directory(
            f"{file.name} is a directory of the Global Drifter Program, which holds no fixes; "
            "give the buoydata file from the same folder, or the folder."
        )
    if not _FIX.fullmatch(first_line):
        return None
    types = {"id": "string[pyarrow]", "month": int, "day": float, "year": int} | dict.fromkeys(_MEASURED, float)
    try:
        frame = pd.read_csv(file.path, sep=r"\s+", names=list(types), dtype=types, compression=None)
    except ValueError:
        raise files.damaged(file.name) from None
    if frame["sst_variance"].hasnans:
        raise files.damaged(file.name)
    months = (12 * (frame.pop("year") - 1970) + frame.pop("month") - 1).to_numpy().astype("datetime64[M]")
    minutes = np.round((frame.pop("day").to_numpy() - 1) * 1440).astype("timedelta64[m]")
    frame["time"] = (months + minutes).astype("datetime64[us]")
    for name in _MEASURED:
        frame[name] = frame[name].where(frame[name] < _NO_VALUE) / (100 if name in _SPEEDS else 1)
    frame.index = pd.RangeIndex(1, len(frame) + 1, name="line")

    directory = _directory(file)
    notes = []
    if len(unlisted := pd.Index(frame["id"].unique()).difference(directory.index)):
        notes.append(
            f"{file.name} has {counted(len(unlisted), 'drifter')} in no dirfl file of its folder, "
            f"whose type and drogue are therefore unknown (the first is {unlisted[0]})."
        )
    if len(directory):
        frame = frame.join(directory, on="id")
        frame.loc[frame["id"].isin(unlisted), "drogue_lost_date"] = UNCERTAIN_LOSSES[0]
    units = {"sst": "degC"} | dict.fromkeys(_SPEEDS, "m/s")
    return Table(frame, file.name, options | {"time_zone": "UTC"}, notes, units)


def _directory(file: Input) -> pd.DataFrame:
    """By id, from every directory beside the file."""
    entries = []
    for each in each_input(sorted(file.folder.glob("dirfl*"))):
        if files.sniff(each.path) == "text":
            files.check_size(each.name, each.path.stat().st_size, files.MAX_TREE_BYTES, "bytes")
            lines = each.path.read_text("utf-8-sig", "replace").splitlines()
            entries += [entry.groupdict() for entry in map(_ENTRY.fullmatch, lines) if entry]
    frame = pd.DataFrame(entries, columns=list(_ENTRY.groupindex)).drop_duplicates("id", keep="last").set_index("id")
    for name in frame.filter(like="date"):  # 0000/00/00 is a date that has not come
        frame[name] = pd.to_datetime(frame[name], format="%Y/%m/%d %H:%M", errors="coerce")
    return frame.astype(dict.fromkeys(["WMO", "expno", "typedeath"], int))

"""What an upload must not do: choose its own path, unpack without end, or make a reader open other files."""

import math
import re
import shutil
import tempfile
import unicodedata
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import h5py
import netCDF4
import numpy as np
import pyarrow.parquet as pq

from seadrift.errors import SeadriftError
from seadrift.io.files import damaged, sniff
from seadrift.io.formats.inputs import each_input
from seadrift.io.storage.finding import format_of, is_forcing
from seadrift.registry import SUFFIX
from seadrift.web.limits import Limits, within

_LONGEST_NAME = 60  # characters, which take up to 4 of a file name's 255 bytes each
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)", re.IGNORECASE)
_PROJECTION = re.compile(r"proj|crs|wkt|epsg|spatial_ref", re.IGNORECASE)
_NAMES_A_FILE = re.compile(
    r"init\s*=(?!(epsg|esri|ignf|nad27|nad83):\w+(\s|$))"  # those lists come with PROJ
    r"|grids?\w*\s*=(?!@?null(\s|$))|model\s*=|file\s*[=\"\[]|\\u",
    re.IGNORECASE,
)


def safe_name(given: str) -> str:
    """Much as it was, since a file without ids names its track; but with no folder, pattern or control character."""
    if not (name := _plain_name(given)):
        raise SeadriftError("The upload has no name; add one to the address, like ?name=buoys.csv.")
    if name.lower().endswith(SUFFIX):
        raise SeadriftError(f"{name} is a model, which cannot be uploaded; start the server with --model FILE.")
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def vet(path: Path, limits: Limits) -> None:
    """Look at the file, and at each one packed in it, before any reader does."""

    def check_size(nbytes: int) -> None:
        within(nbytes, limits.unpacked_bytes, "bytes when unpacked", f"cut {path.name} down")

    if sniff(path) == "zip":
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
    sizes: dict[Path, int] = {}  # the sheets of a workbook share a path
    for file in each_input([path]):
        kind, sizes[file.path] = sniff(file.path), file.path.stat().st_size
        try:
            if kind == "netcdf":
                sizes[file.path] = _vet_netcdf(file.path, file.name)
            elif kind == "parquet":
                layout = pq.read_metadata(file.path)
                sizes[file.path] = 8 * layout.num_rows * layout.num_columns
        except SeadriftError:
            raise
        except (OSError, RuntimeError, ValueError, KeyError, AttributeError):
            raise damaged(file.name) from None
        check_size(sum(sizes.values()))


def unpack_forcing(path: Path) -> None:
    """Put a folder of its grids in place of an archive of forcing, which unlike tracks is read only unpacked."""
    if sniff(path) in ("netcdf", "grib", "text"):
        return
    with tempfile.TemporaryDirectory(dir=path.parent) as draft:
        (folder := Path(draft, "grids")).mkdir()
        for number, file in enumerate(each_input([path])):
            if format_of(file.path):  # the number keeps names apart, and keeps the folder from passing for Zarr
                shutil.copyfile(file.path, folder / f"{number:05}-{_plain_name(file.path.name)}")
        if any(folder.iterdir()) and is_forcing(folder):
            path.unlink()
            folder.rename(path)


def vet_projection(text: str, owner: str) -> None:
    """PROJ opens the files and addresses that a projection names."""
    if _NAMES_A_FILE.search(text):
        raise SeadriftError(f"{owner} has a projection that names a file; give one like EPSG:32633 in its place.")


def _plain_name(given: str) -> str:
    name = re.sub(r"[^\w.,()+ -]", "_", unicodedata.normalize("NFC", PureWindowsPath(given).name))
    return name[-_LONGEST_NAME:].strip(". -")


def _vet_netcdf(path: Path, name: str) -> int:
    """Returns the size of its values."""
    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as tree:
            if tree.visititems_links(lambda key, link: _leads_outside(tree, key, link) or None):
                raise SeadriftError(f"{name} refers to other files; save it as one file that holds all its data.")
    with netCDF4.Dataset(path) as file:
        variables = file.variables.values()
        for owner in file, *variables:
            attributes: Mapping[str, Any] = owner.__dict__
            for key in filter(_PROJECTION.search, attributes):
                vet_projection(str(attributes[key]), name)
        return sum(math.prod(variable.shape) * (np.dtype(variable.dtype).itemsize or 8) for variable in variables)


def _leads_outside(tree: h5py.File, key: str, link: object) -> bool:
    if not isinstance(link, h5py.HardLink):
        return True
    return isinstance(node := tree[key], h5py.Dataset) and bool(node.external or node.is_virtual)

"""The files that a name, a folder or a pattern stands for, and the format of each."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.files import NETCDF_MARKS, ZARR_MARKS, damaged, kind_of
from seadrift.io.grids.places import is_grid_file
from seadrift.io.grids.radar import says_radar
from seadrift.io.output import PathLike

if TYPE_CHECKING:
    import xarray as xr

Format = Literal["netcdf", "grib", "zarr", "totals"]

FORMATS = "NetCDF, GRIB, Zarr or CODAR totals"
MAX_FILES = 200_000

_GRIB = re.compile(rb"\A[^\0]{0,200}?GRIB...[\x01\x02]", re.DOTALL)  # a bulletin's heading may come first
_TOTALS = re.compile(rb"\A[^\0]*%FileType:\s*LLUV\s+tots")  # as text, and not as a member of an archive


def format_of(path: Path) -> Format | None:
    """By content. None for anything that cannot be forcing."""
    if not path.is_file():
        return "zarr" if any((path / mark).is_file() for mark in ZARR_MARKS) else None
    with path.open("rb") as file:
        start = file.read(4096)
    if start[:4] in NETCDF_MARKS:
        return "netcdf"
    return "grib" if _GRIB.match(start) else "totals" if _TOTALS.search(start) else None


def is_forcing(path: Path) -> bool:
    """Whether a name stands for forcing, and not for tracks or a model. In a folder or a pattern, one grid decides."""
    if not (path.exists() or glob.has_magic(str(path))):
        return False
    try:
        paths = expanded(path)
    except SeadriftError:
        return True  # and reading it will say what is wrong
    return any(map(_is_forcing_file, paths))


def _is_forcing_file(path: Path) -> bool:
    if (found := format_of(path)) not in ("netcdf", "zarr"):
        return found is not None
    from seadrift.io.storage.containers import open_container

    with open_container(path) as dataset:
        return holds_grid(dataset) or says_radar(dataset)


def holds_grid(dataset: "xr.Dataset") -> bool:
    """Whether it is not tracks, such as an earlier run's output."""
    return cf.attribute(dataset, "featuretype").lower() != "trajectory" and (
        cf.is_grid(dataset) or is_grid_file(dataset)
    )


def is_a_result(dataset: "xr.Dataset") -> bool:
    """Whether it is one of seadrift's forecasts or densities, which are often saved beside their forcing."""
    return cf.attribute(dataset, "history").startswith("made by seadrift")


def find_files(sources: Sequence[PathLike]) -> tuple[dict[Path, Format], list[Path]]:
    """The files that may be forcing, each once, and the strays among them."""
    paths = list({os.path.realpath(path): path for source in sources for path in expanded(Path(source))}.values())
    formats = {path: found for path in paths if (found := format_of(path))}
    strays = [path for path in paths if path not in formats]
    if not formats and len(paths) == 1:
        kind_of(paths[0], f"give {FORMATS}")
        raise SeadriftError(f"{paths[0]} is not {FORMATS}; give currents, wind and waves in one of those.")
    # A failed download is empty, or a web page. To pass over it would leave a gap that nobody asked for.
    endings = {path.suffix.lower() for path in formats} - {""}
    for path in strays:
        if path.suffix.lower() in endings:
            raise damaged(path)
    return formats, strays


def expanded(source: Path) -> list[Path]:
    """The files of a folder or a pattern, or else the file or Zarr store itself."""
    if source.is_file() or format_of(source):
        return [source]
    if source.is_dir():
        if found := _files(source, source.iterdir()):
            return found
        raise SeadriftError(f"The folder {source} has no files; for those further down, give '{source}/**/*.nc'.")
    if not glob.has_magic(str(source)):
        raise SeadriftError(f"There is no file {source}; check its name and folder.")
    if found := _files(source, map(Path, glob.iglob(str(source.expanduser()), recursive=True))):  # noqa: PTH207
        return found
    raise SeadriftError(f"No file matches {source}; check the pattern and its folder.")


def _files(source: Path, entries: Iterable[Path]) -> list[Path]:
    paths = list(islice(entries, MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        raise SeadriftError(f"{source} has over {MAX_FILES:,} files; give a pattern that matches fewer.")
    return sorted(path for path in paths if not path.name.startswith(".") and (not path.is_dir() or format_of(path)))

"""Any source of rows, as a `Table`."""

from pathlib import Path
from typing import Any

import pandas as pd

from seadrift.errors import SeadriftError
from seadrift.io import files
from seadrift.io.formats.delimited import read_delimited, top_lines
from seadrift.io.formats.gdp import read_buoydata
from seadrift.io.formats.inputs import Input
from seadrift.io.formats.json_files import read_json
from seadrift.io.formats.workbooks import read_sheet
from seadrift.io.formats.xml_files import read_xml
from seadrift.io.tabular.table import Table, TableOptions


def open_table(file: Input, options: TableOptions) -> Table:
    """By content, never by name."""
    if file.sheet:
        return read_sheet(file.sheet, file.name, options)
    kind = files.sniff(file.path)
    if kind in ("netcdf", "zarr"):
        return _read_container(file, options)
    if kind == "parquet":
        return _read_parquet(file.path, file.name, options)
    if kind in ("json", "xml"):
        files.check_size(file.name, file.path.stat().st_size, files.MAX_TREE_BYTES, f"bytes of {kind.upper()}")
        return read_json(file, options) if kind == "json" else read_xml(file, options)
    if kind != "text":
        raise files.unsuitable(file.name, kind, "save it as CSV in UTF-8")
    files.check_size(file.name, file.path.stat().st_size, files.MAX_TEXT_BYTES, "bytes of text")
    top = top_lines(file.path)
    first = next(filter(str.strip, top), "")
    return read_buoydata(file, first, options) or read_delimited(file.path, top, file.name, options)


def in_memory(source: Any, options: TableOptions) -> Table:
    """Of a pandas table or an xarray dataset."""
    if isinstance(source, pd.DataFrame):
        return Table(_numbered(source), "The table", options)
    from seadrift.io.formats.datasets import flatten

    return flatten(source, "The dataset", options)


def _read_container(file: Input, options: TableOptions) -> Table:
    from seadrift.io.formats.datasets import flatten
    from seadrift.io.storage.containers import open_container

    try:
        dataset = open_container(file.path)
    except SeadriftError as error:
        raise SeadriftError(str(error).replace(str(file.path), file.name)) from None
    with dataset:
        return flatten(dataset, file.name, options)


def _read_parquet(path: Path, name: str, options: TableOptions) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            flat = [column.name for column in file.schema_arrow if not pa.types.is_nested(column.type)]
            files.check_rows(name, file.metadata.num_rows, len(flat))
            nested = [heading for heading in file.schema_arrow.names if heading not in flat]
            notes = [f"{name}: column {heading!r} holds lists or records, so it is left out." for heading in nested]
            read = file.read(flat)
            whole = {
                pa.int64(): pd.Int64Dtype(),
                pa.uint64(): pd.UInt64Dtype(),
            }  # as floats, long ones would be rounded
            blanks = any(column.type in whole and column.null_count for column in read.columns)
            frame = read.to_pandas(types_mapper=whole.get if blanks else None)
    except (pa.ArrowException, OSError):
        raise files.damaged(name) from None
    return Table(_numbered(frame), name, options, notes)


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """With any meaningful index as columns, and rows counted from 1."""
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    frame = frame.reset_index([name for name in frame.index.names if name is not None and name not in frame.columns])
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))

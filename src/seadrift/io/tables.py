"""Plain tables: release points in, results out."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from seadrift.errors import SeadriftError
from seadrift.io.formats.opening import in_memory, open_table
from seadrift.io.formats.survey import survey
from seadrift.io.output import PathLike
from seadrift.io.tabular import cells, names
from seadrift.io.tabular.columns import read_ids
from seadrift.io.tabular.positions import read_position
from seadrift.io.tabular.table import Table, TableOptions
from seadrift.io.tabular.timestamps import read_time

TABLE_FORMATS = (".csv", ".parquet")
_TOTALS = r"(?i)(?:(?:grand )?totals?|sum|mean|average):?"
_ROWS_AT_ONCE = 1_000_000


def read_points(source: PathLike | pd.DataFrame, **options: Unpack[TableOptions]) -> pd.DataFrame:
    """A table's `lon`, `lat` and, if it has them, `id` and `time` (UTC), in its own order. Every row must be whole."""
    if isinstance(source, pd.DataFrame):
        return _points(in_memory(source, options))
    found = survey([Path(source)], lambda file: _points(open_table(file, options))).found
    pa.default_memory_pool().release_unused()  # the file's text, which a run has no more use for
    if len(found) > 1:
        raise SeadriftError(
            f"{source} holds several tables of points ({found[0][0].name}, {found[1][0].name}); "
            "choose a sheet with --sheet NAME, or save one on its own."
        )
    return found[0][1]


def _points(table: Table) -> pd.DataFrame:
    points: dict[str, Any] = {axis: read_position(table, axis) for axis in ("lon", "lat")}
    sources = {axis: table.frame[table.used[axis][0]] for axis in points}
    if timed := read_time(table):
        points["time"], sources["time"] = timed
    wanted = ~(np.isnan(points["lon"]) & np.isnan(points["lat"]))
    if not wanted.all():  # empty rows and one-cell remarks are not points
        wanted[~wanted] = np.sum([~cells.blank(column) for _, column in table.frame[~wanted].items()], axis=0) > 1
    if wanted.any():  # nor is a last row of totals
        last = np.flatnonzero(wanted)[-1]
        wanted[last] = not cells.strings(table.frame.iloc[last]).str.fullmatch(_TOTALS).any()
    if not wanted.any():
        raise SeadriftError(f"{table.name} has no points; give a row with lon and lat for each.")
    for name, column in sources.items():
        if (bad := wanted & pd.isna(points[name])).any():
            raise SeadriftError(
                f"{table.name} has the unusable {name} {table.first(bad, column)}; correct or remove it."
            )
    likely = [table.find("id")] if table.options.get("id") is not None else chain(*names.ranked(table.spare, "id"))
    if (heading := next(iter(likely), None)) and (ids := read_ids(table, heading)).astype(bool).any():
        points["id"] = ids
    return pd.DataFrame({name: values[wanted] for name, values in points.items()})


def write_table(
    frame: pd.DataFrame | Iterable[pd.DataFrame], path: PathLike, provenance: Mapping[str, Any] | None = None
) -> None:
    """Write one frame, or successive frames with the same columns, as CSV or Parquet. Times with no zone are UTC.

    Parquet keeps `provenance` as JSON under the metadata key `seadrift`.
    """
    path = Path(path)
    tables = (_arrow(each) for each in ([frame] if isinstance(frame, pd.DataFrame) else frame))
    if path.suffix.lower() == ".parquet":
        _write_parquet(tables, path, provenance)
    elif path.suffix.lower() == ".csv":
        _write_csv(tables, path)
    else:
        raise SeadriftError(f"Cannot write the table {path}; end its name with one of {' '.join(TABLE_FORMATS)}.")


def _arrow(frame: pd.DataFrame) -> pa.Table:
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    fields = [f.with_type(pa.timestamp("us", "UTC")) if pa.types.is_timestamp(f.type) else f for f in table.schema]
    return table.cast(pa.schema(fields), safe=False)


def _write_parquet(tables: Iterator[pa.Table], path: Path, provenance: Mapping[str, Any] | None) -> None:
    import pyarrow.parquet as pq

    first = next(tables)
    schema = first.schema.with_metadata({"seadrift": json.dumps(provenance)} if provenance else {})
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(schema))


def _write_csv(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_guarded(pa.array(first.column_names)).to_pylist())
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        for table in chain([first], tables):
            for start in range(0, len(table), _ROWS_AT_ONCE):
                columns, quotes = zip(*map(_as_cells, table.slice(start, _ROWS_AT_ONCE).columns), strict=True)
                style = pyarrow.csv.WriteOptions(
                    include_header=False, quoting_style="needed" if any(quotes) else "none"
                )
                pyarrow.csv.write_csv(pa.table(list(columns), table.column_names), file, style)


def _as_cells(column: pa.ChunkedArray) -> tuple[pa.Array, bool]:
    """A column ready for CSV, and whether it needs quotes. Times and text repeat, so each value is prepared once."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind) or pa.types.is_null(kind):
        return column, False
    coded = column.combine_chunks().dictionary_encode()
    if pa.types.is_timestamp(kind):
        time = coded.dictionary.to_numpy(zero_copy_only=False)
        unit: Any = next(unit for unit in ("s", "ms", "us") if (time == time.astype(f"datetime64[{unit}]")).all())
        text = pa.array(np.datetime_as_string(time, unit, "UTC"), pa.string())
    else:
        text = _guarded(coded.dictionary.cast(pa.string()))
    return text.take(coded.indices), bool(pc.any(pc.match_substring_regex(text, '[,"\r\n]')).as_py())


def _guarded(text: pa.Array) -> pa.Array:
    """With a quote mark before whatever a spreadsheet would run. A plain signed number is harmless."""
    guarded = pc.replace_substring_regex(text, f"^({cells.FORMULA_START})", r"'\1")
    return pc.if_else(pc.match_substring_regex(text, r"^[+-]\d+(\.\d+)?$"), text, guarded)

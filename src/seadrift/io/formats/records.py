"""Fixes found at any depth in nested data, as JSON and XML hold them."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Any

import pandas as pd

from seadrift.io.files import NotTracks
from seadrift.io.tabular import cells
from seadrift.io.tabular.names import is_plain_id, ranked
from seadrift.io.tabular.table import Table, TableOptions

Record = dict[str, Any]

SERIES = " series"
"""Which list or line a record is from. Headings are trimmed, so none can be this, or the next."""
_PATH = " path"


def find_records(data: Any, options: TableOptions) -> list[Record]:
    """Whatever has a longitude and a latitude, with the facts of all that encloses it."""
    chosen, serial = (options.get("lon") or "", options.get("lat") or ""), count()

    def walk(node: Any, outer: Record, path: tuple[str, ...], series: int) -> Iterator[Record]:
        if isinstance(node, list):
            series, placeless, placed = next(serial), [], False
            for item in node:
                found = list(walk(item, outer, path, series))
                placed |= any(each[SERIES] == series for each in found)
                yield from found
                if not found and isinstance(item, dict):
                    placeless.append(inherit(outer, flattened(item)) | {_PATH: path, SERIES: series})
            yield from placeless if placed else ()  # messages sent without a fix
        elif isinstance(node, dict):
            nested = {key: value for key, value in node.items() if isinstance(value, dict | list)}
            place = _place_keys(tuple(node), chosen)
            if not nested:
                yield from [inherit(outer, node) | {_PATH: path, SERIES: series}] if place else ()
            elif rows := _transposed(node, place):
                yield from walk(rows, inherit(outer, {k: v for k, v in node.items() if k not in nested}), path, series)
            else:
                holders = [key for key, value in nested.items() if _holds_a_place(value, chosen)]
                facts = flattened({key: value for key, value in node.items() if key not in holders})
                if place and not any(isinstance(nested[key], list) for key in holders):
                    yield inherit(outer, flattened(node)) | {_PATH: path, SERIES: series}
                    return
                for key in holders:
                    yield from walk(nested[key], inherit(outer, facts), (*path, key), series)

    return list(walk(data, {}, (), next(serial)))


def inherit(outer: Record, inner: Record) -> Record:
    """An inner id, time or position outranks an outer one, though a plain `id` may only number the messages."""
    if not outer:
        return inner
    return dict(zip(_outer_names(tuple(outer), tuple(inner)), outer.values(), strict=True)) | inner


def flattened(node: Mapping[str, Any], prefix: str = "") -> Record:
    """Its single values, with `{"device": {"id": 1}}` as `device_id`."""
    flat: Record = {}
    for key, value in node.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}_")
        elif not isinstance(value, list):
            flat[prefix + key] = value
    return flat


def table_of(records: list[Record], name: str, stem: str, options: TableOptions) -> Table:
    if not records:
        raise NotTracks(
            f"{name} has no records with a longitude and a latitude; "
            "if they go by other names, give those with --column lon=NAME --column lat=NAME."
        )
    frame = pd.DataFrame(records, dtype=object)
    frame = pd.DataFrame({heading: cells.strings(column) for heading, column in frame.items() if heading != _PATH})
    series = frame.pop(SERIES)
    paths = pd.Series([record.get(_PATH, ()) for record in records])
    named = options.get("id") is not None or _has_id(frame, series)
    if not named and (keys := _keys_as_ids(records, paths)) is not None:
        frame.insert(0, "track_id", keys)
    else:
        lists = series.groupby(paths).transform(lambda each: pd.factorize(each)[0] + 1).astype(int)
        if not named and 1 < lists.max() <= len(frame) / 2:
            frame.insert(0, "track_id", f"{stem}-" + lists.astype(str))
        if paths.nunique() > 1:
            frame = _merged(frame, paths)
    return Table(frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="record")), name, options)


def _has_id(frame: pd.DataFrame, series: pd.Series) -> bool:
    """Other than a plain one that changes along a list, and so numbers its messages."""
    headings = [heading for group in ranked(frame, "id") for heading in group]
    return any(not is_plain_id(each) or frame[each].nunique() <= len(frame) / 2 for each in headings) or (
        bool(headings) and series.nunique() in (1, len(frame))
    )


def _keys_as_ids(records: list[Record], paths: pd.Series) -> pd.Series | None:
    """In `{"A": […], "B": […]}` the keys are drifters, unless they are words over unlike records, such as `waves`."""
    firsts = paths.drop_duplicates()
    steps = [set(step) for step in zip(*firsts, strict=False)]
    level = next((level for level, keys in enumerate(steps) if len(keys) > 1), None)
    if level is None:
        return None
    alike = len({frozenset(records[row]) for row in firsts.index}) == 1
    return paths.str[level] if alike or all(re.search(r"\d", key) for key in steps[level]) else None


def _merged(frame: pd.DataFrame, paths: pd.Series) -> pd.DataFrame:
    """One row for what several lists say of a drifter at one time. The longest list has the say on its position."""
    keys = [heading for meaning in ("id", "time", "date") for group in ranked(frame, meaning)[:1] for heading in group]
    if not (ranked(keys, "time") or ranked(keys, "date")):
        return frame
    order = paths.map(paths.value_counts()).sort_values(ascending=False, kind="stable").index
    repeat = frame.groupby([*keys, paths]).cumcount()  # rows of one list stay apart
    fix = frame.groupby([*keys, repeat]).ngroup()
    return frame.mask(frame == "").loc[order].groupby(fix).first().fillna("")


@lru_cache(maxsize=1024)
def _place_keys(keys: tuple[str, ...], chosen: tuple[str, str]) -> list[str]:
    """Those of the longitude and the latitude, if there are both."""
    found = [
        [key for key in keys if key.lower() == wanted.lower()] if wanted else next(iter(ranked(keys, axis)), [])
        for axis, wanted in zip(("lon", "lat"), chosen, strict=True)
    ]
    return [each[0] for each in found] if all(found) else []


def _holds_a_place(node: Any, chosen: tuple[str, str]) -> bool:
    if isinstance(node, dict):
        if _place_keys(tuple(node), chosen) or _as_rows(node):
            return True
        node = list(node.values())
    return isinstance(node, list) and any(_holds_a_place(item, chosen) for item in node)


def _transposed(node: Record, place: list[str]) -> list[Record]:
    """The rows of a table that is given by columns, or as headings and rows."""
    if not place:
        return _as_rows(node)
    columns = {key: list(value.values()) if isinstance(value, dict) else value for key, value in node.items()}
    if not isinstance(lon := columns[place[0]], list):
        return []
    columns = {key: value for key, value in columns.items() if isinstance(value, list) and len(value) == len(lon)}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _as_rows(node: Record) -> list[Record]:
    """As ERDDAP and pandas write them."""
    headings, rows = node.get("columnNames") or node.get("columns"), node.get("rows") or node.get("data")
    if not (isinstance(headings, list) and isinstance(rows, list)):
        return []
    if isinstance(units := node.get("columnUnits"), list):
        headings = [f"{heading} ({unit})" if unit else heading for heading, unit in zip(headings, units, strict=False)]
    return [dict(zip(map(str, headings), row, strict=False)) for row in rows if isinstance(row, list)]


@lru_cache(maxsize=1024)
def _outer_names(outer: tuple[str, ...], inner: tuple[str, ...]) -> list[str]:
    def having(keys: tuple[str, ...], *meanings: str) -> list[str]:
        return [key for meaning in meanings for group in ranked(keys, meaning) for key in group]

    names = {key: f"outer_{key}" for key in outer if key in inner}
    for meanings in (["id"], ["time"], ["time", "date"] * bool(having(inner, "date")), ["lon"], ["lat"]):
        if own := having(inner, *meanings):
            plain = all(map(is_plain_id, own))
            for key in having(outer, *meanings):
                names[key] = f"outer_{key}" if not plain else f"track_{key.lower()}" if is_plain_id(key) else key
    return [names.get(key, key) for key in outer]

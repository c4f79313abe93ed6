"""GPX, KML and any other XML that holds fixes."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from seadrift.errors import SeadriftError
from seadrift.io.files import NotTracks
from seadrift.io.formats.inputs import Input
from seadrift.io.formats.records import SERIES, Record, find_records, inherit, table_of
from seadrift.io.tabular.table import Table, TableOptions

_MAPS = ("gpx", "kml", "Document")


def read_xml(file: Input, options: TableOptions) -> Table:
    try:
        root = ElementTree.parse(file.path).getroot()
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        if root.tag == "gpx":
            records = _from_gpx(root)
        elif root.tag in _MAPS:
            records = _timed(list(_from_kml(root, "")))
        else:
            records = find_records(_as_data(root), options)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise SeadriftError(f"{file.name} is not valid XML ({error}); export it again.") from None
    except RecursionError:
        raise SeadriftError(f"{file.name} is nested too deeply; export its fixes as GPX or CSV.") from None
    if root.tag in _MAPS and not records:
        raise NotTracks(f"{file.name} has no points or tracks, and a plain line has no times; export it with them.")
    if root.tag in _MAPS and "time" in records[0] and not options.get("time"):
        options = options | {"time": "time"}
    return table_of(records, file.name, file.stem, options)


def _from_gpx(root: Element) -> list[Record]:
    """Its tracks or, if they have no times, its routes or its waypoints."""

    def point(element: Element) -> Record:
        return {"lon": element.get("lon"), "lat": element.get("lat")} | _leaves(element)

    def lines(kind: str) -> list[Record]:
        found = root.findall(kind)
        names = _track_names([line.findtext("name") for line in found])
        return [
            inherit(name, point(each)) | {SERIES: number}
            for number, (line, name) in enumerate(zip(found, names, strict=True))
            for each in line.iter(f"{kind}pt")
        ]

    kinds = [lines("trk"), lines("rte"), [point(each) | {SERIES: 0} for each in root.findall("wpt")]]
    return max(kinds, key=lambda records: (any("time" in each for each in records), bool(records)))


def _track_names(names: list[str | None]) -> list[Record]:
    """If only some have a name, the others go by their number."""
    return [{"track": (name or "").strip() or str(k)} if any(names) else {} for k, name in enumerate(names, 1)]


def _from_kml(parent: Element, folder: str) -> Iterator[Record]:
    for element in parent:
        if element.tag in ("Document", "Folder"):
            yield from _from_kml(element, element.findtext("name", folder) if element.tag == "Folder" else folder)
        elif element.tag == "Placemark":
            yield from _from_placemark(element, folder)


def _from_placemark(placemark: Element, folder: str) -> Iterator[Record]:
    name = placemark.findtext("name", "").strip()
    facts: Record = {"KML folder": folder} if folder else {}
    facts |= {each.get("name", ""): each.findtext("value") for each in placemark.iter("Data")}
    facts |= {each.get("name", ""): each.text for each in placemark.iter("SimpleData")}
    for track in placemark.iter("Track"):
        columns = {"time": [each.text for each in track.iterfind("when")]}
        columns |= {each.get("name", ""): [value.text for value in each] for each in track.iter("SimpleArrayData")}
        for coord, *values in zip_longest([each.text for each in track.iterfind("coord")], *columns.values()):
            own = dict(zip(columns, values, strict=True)) | _position(coord, None)
            yield inherit(facts | ({"track": name} if name else {}), own) | {SERIES: id(placemark)}
    if (point := placemark.find(".//Point")) is not None:
        when = placemark.findtext("TimeStamp/when") or placemark.findtext("TimeSpan/begin")
        own = _position(point.findtext("coordinates"), ",") | ({"time": when} if when else {})
        yield inherit(({"name": name} if name else {}) | facts, own) | {SERIES: 0}


def _timed(records: list[Record]) -> list[Record]:
    """Beside fixes, a place with no time only labels the map."""
    return [each for each in records if "time" in each] or records


def _position(text: str | None, separator: str | None) -> Record:
    return {"lon": None, "lat": None} | dict(zip(("lon", "lat"), (text or "").split(separator), strict=False))


def _leaves(element: Element) -> Record:
    return {each.tag: each.text for each in element.iter() if each is not element and not len(each)}


def _as_data(element: Element) -> Any:
    """As JSON would hold it."""
    if not len(element) and (element.text or "").strip():
        return element.text
    children: dict[str, list[Any]] = {}
    for child in element:
        children.setdefault(child.tag, []).append(_as_data(child))
    return element.attrib | {tag: found if len(found) > 1 else found[0] for tag, found in children.items()}

"""`seadrift fetch`, and the fetching of buoys by their numbers for other commands."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from seadrift.cli.convert import print_fixes
from seadrift.cli.groups import option
from seadrift.cli.options import Outputs
from seadrift.cli.reading import print_notes
from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from seadrift.io.tabular.table import TableOptions
    from seadrift.tracks import Tracks


def fetch(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help="With none, they are listed.")] = None,
    area: Annotated[str | None, option("W,S,E,N|FILE", "A box, which may cross the dateline, or a polygon's.")] = None,
    since: Annotated[str | None, option("TIME", "In UTC.")] = None,
    until: Annotated[str | None, option("TIME", "Default: now.")] = None,
    ids: Annotated[list[str] | None, option("ID", "A buoy, by the source's own id. Repeatable.", "--id")] = None,
    wmo: Annotated[list[str] | None, option("NUMBER", "A buoy, by its WMO number. Repeatable.")] = None,
    quantity: Annotated[list[str] | None, option("NAME", "Like currents or temperature. Repeatable.")] = None,
    depth: Annotated[list[float] | None, option("M", "Default: the surface. Repeatable.")] = None,
    outputs: Outputs = None,
    url: Annotated[str | None, option("ADDRESS", "Of the service, in place of the usual one.")] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask again for what is in the cache.")] = False,
    show_cache: Annotated[bool, typer.Option("--cache", help="Show what the cache holds.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Empty the cache, of one source or of all.")] = False,
) -> None:
    """Download drifters, currents, wind or waves from a public service."""
    from seadrift.api import fetch as api
    from seadrift.tracks import Tracks

    asks = any((area, since, until, ids, wmo, quantity, depth, outputs, url, refresh))
    if asks and (clear or show_cache):
        raise SeadriftError("--cache and --clear fetch nothing, and take only a source; leave out the other options.")
    if clear:
        print(f"Removed {api.clear_cache(source) / 1e6:,.1f} MB from the cache.")
    elif show_cache:
        _print_cache(source)
    elif source is None:
        if asks:
            raise SeadriftError("Say which source to fetch from; `seadrift fetch` alone lists them.")
        for row in api.list_sources().itertuples():
            print(f"{row.source:23}{row.gives:10}{row.about}; {row.dates}")
    else:
        result = api.fetch(
            source,
            *outputs or (),
            area=area,
            since=since,
            until=until,
            ids=ids or (),
            wmo=wmo or (),
            quantities=quantity or (),
            depths=depth or (),
            url=url,
            refresh=refresh,
        )
        print_notes(result.notes)
        if isinstance(result, Tracks) and len(result) and not outputs:
            print_fixes(result)
        print(f"Wrote {', '.join(map(str, outputs))}." if outputs else "It is in the cache; add -o FILE to save it.")


def _print_cache(source: str | None) -> None:
    from seadrift.api.fetch import list_sources
    from seadrift.sources.cache import root
    from seadrift.sources.catalogue import source_named

    table = list_sources()
    table = table[table["source"] == source_named(source).name if source else table["cached_files"] > 0]
    for row in table.itertuples():
        print(f"{row.source:23}{row.cached_files:8,} files{row.cached_bytes / 1e6:12,.1f} MB")
    print(f"{table['cached_bytes'].sum() / 1e6:,.1f} MB in {root()}")


def fleet_from(words: list[Path], may_fetch: bool, at: str | None, options: "TableOptions") -> "Tracks":
    """The tracks in some files and, if `may_fetch`, those of any WMO numbers among them."""
    from dataclasses import replace

    import seadrift as sd

    numbers = [str(word) for word in words if re.fullmatch(r"\d{5,8}", str(word)) and not word.exists()]
    if not numbers:
        return sd.read_tracks(words, **options)
    if not may_fetch:
        raise SeadriftError(f"There is no file {numbers[0]}; if it is a buoy's WMO number, add --fetch.")
    from seadrift.sources.fix_source import joined

    files = [word for word in words if str(word) not in numbers]
    parts = [sd.read_tracks(files, **options)] if files else []
    parts.append(buoys := cast("Tracks", sd.fetch("gdp-realtime", ids=numbers, until=at)))
    if not files and not len(buoys):
        raise SeadriftError(
            f"gdp-realtime has no recent report from {', '.join(numbers)}; check the WMO number, or get older "
            "fixes with `seadrift fetch gdp-6hourly --wmo NUMBER -o FILE`."
        )
    fleet = joined(parts, [note for part in parts for note in part.notes])
    return replace(fleet, sources=tuple(name for part in parts for name in part.sources))

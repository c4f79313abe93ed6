"""`seadrift pack`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from seadrift.cli.options import (
    TrackFiles,
)
from seadrift.cli.reading import ReadingOptions, print_notes
from seadrift.errors import SeadriftError
from seadrift.packing import DECIMALS, MESSAGE_SUFFIX, PACKET_SIZE, PARITY, SUFFIX

_SHOWN = 20
_ONLY_FOR = {"append": SUFFIX, "parity": SUFFIX, "packet_size": MESSAGE_SUFFIX, "loss": MESSAGE_SUFFIX}


def pack(
    tracks: TrackFiles,
    outputs: Annotated[
        list[Path] | None,
        typer.Option("-o", "--output", metavar="FILE", help="A .sdpack archive or a .sdmsg message. Repeatable."),
    ] = None,
    decimals: Annotated[int | None, typer.Option(help=f"Of a degree, kept in positions. [default: {DECIMALS}]")] = None,
    parity: Annotated[
        float | None, typer.Option(metavar="SHARE", help=f"Of the archive, spent on repair. [default: {PARITY}]")
    ] = None,
    append: Annotated[bool, typer.Option("--append", help="Add the rows that the archive lacks.")] = False,
    packet_size: Annotated[
        int | None, typer.Option(metavar="BYTES", help=f"The most in a message's packet. [default: {PACKET_SIZE}]")
    ] = None,
    loss: Annotated[float | None, typer.Option(metavar="SHARE", help="Of the packets, that may be lost.")] = None,
    sizes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each drifter's size as CSV, gzip, deltas and .sdpack.")
    ] = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Compress tracks with parity, so that they survive damage. With no output, compare sizes."""
    from seadrift.api.pack import pack, write_message
    from seadrift.api.sizes import compare_sizes
    from seadrift.io.output import check_outputs, provenance, staged
    from seadrift.io.packed import is_message
    from seadrift.io.tables import TABLE_FORMATS, write_table
    from seadrift.packing.archive import check_parity

    options = reading.keywords()
    paths = check_outputs(outputs or (), (SUFFIX, MESSAGE_SUFFIX), tracks)
    reports = check_outputs([sizes] if sizes else [], TABLE_FORMATS, tracks)
    asked = {"decimals": decimals, "parity": parity, "append": append or None, "packet_size": packet_size, "loss": loss}

    def given(*names: str) -> dict[str, Any]:
        return {name: asked[name] for name in names if asked[name] is not None}

    for name in given(*_ONLY_FOR):
        if _ONLY_FOR[name] not in [path.suffix.lower() for path in paths] and (paths or name != "parity"):
            raise SeadriftError(f"--{name.replace('_', '-')} is for a {_ONLY_FOR[name]} file; name one with -o.")
    check_parity(parity or 0)
    for path in sorted(paths, key=lambda path: not is_message(path)):  # only a message can now refuse its options
        if not is_message(path):
            packed = pack(tracks, path, **given("decimals", "parity", "append"), **options)
        else:
            packed = write_message(tracks, path, **given("decimals", "packet_size", "loss"), **options)
        print_notes(packed.notes)
        print(packed)
    if reports or not paths:
        table = compare_sizes(tracks, drifters=None if reports else _SHOWN, **given("decimals", "parity"), **options)
        with staged(reports) as drafts:
            for draft in drafts:
                write_table(table, draft, provenance(map(str, tracks), **given("decimals", "parity")))
        print("Bytes for ids, times and positions; only sdpack includes parity.")
        print(table.head(1 + _SHOWN).to_string(index=False))
        if table["rows"][0] > table["rows"][1 : 1 + _SHOWN].sum():
            print(f"These are the first {_SHOWN} drifters; --sizes FILE lists them all.")

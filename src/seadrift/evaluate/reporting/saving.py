"""Writing a backtest's files."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from seadrift.errors import SeadriftError
from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.io.tables import TABLE_FORMATS, write_table

if TYPE_CHECKING:
    from seadrift.evaluate.currents.result import CurrentBacktest
    from seadrift.evaluate.tracks.result import Backtest

FORMATS = (*TABLE_FORMATS, ".html", ".png")


def check_saving(paths: Iterable[PathLike], cases: PathLike | None, inputs: Sequence[PathLike]) -> list[Path]:
    """The files to write, with that of the cases last."""
    outputs = check_outputs(paths, FORMATS, inputs)
    if cases and Path(cases).resolve() in map(Path.resolve, outputs):
        raise SeadriftError(f"The scores and the cases cannot both go to {cases}; choose another name for one.")
    return outputs + check_outputs([cases] if cases else [], TABLE_FORMATS, inputs)


def save_backtest(
    result: "Backtest | CurrentBacktest",
    paths: Iterable[PathLike],
    cases: PathLike | None,
    scores: Callable[[], pd.DataFrame],
    draw: Callable[[Path], None],
) -> list[Path]:
    """Write every file or none. `draw` writes a report or charts."""
    outputs = check_saving(paths, cases, result.sources)
    with staged(outputs) as drafts:
        if cases:
            write_table(result.cases.astype({"model": str}), drafts[-1], result.provenance)
        for draft in drafts[: len(drafts) - bool(cases)]:
            if draft.suffix.lower() in TABLE_FORMATS:
                write_table(scores(), draft, result.provenance)
            else:
                draw(draft)
    return outputs

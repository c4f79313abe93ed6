"""`seadrift train`."""

from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.cluster import Scheduler
from seadrift.cli.forcing import ForcingOptions
from seadrift.cli.options import (
    ModelOptions,
    TrainingDevice,
)
from seadrift.cli.reading import ReadingOptions, print_notes


def train(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="Tracks, or a gridded series of currents.")],
    outputs: Annotated[
        list[Path],
        typer.Option("-o", "--output", metavar="FILE", help="A .seadrift file; also .png or .csv for loss curves."),
    ],
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same model.")] = 0,
    device: TrainingDevice = None,
    scheduler: Scheduler = None,
    *,
    grids: ForcingOptions,
    choice: ModelOptions,
    reading: ReadingOptions,
) -> None:
    """Fit a model to your own fleet, or to a series of currents."""
    import seadrift as sd
    from seadrift.api.losses import save_training, training_formats
    from seadrift.io.contents import holds_a_grid
    from seadrift.io.output import check_outputs
    from seadrift.learn.checkpoint import checkpoints_kept
    from seadrift.registry import SUFFIX

    gridded = holds_a_grid(data)
    start = choice.load("currents" if gridded else None)
    sea = (grids.uncut() if gridded else grids).read()
    check_outputs(outputs, training_formats(start), (*data, *sea.sources, choice.model))
    if not (files := [path for path in outputs if path.suffix.lower() == SUFFIX]):
        raise sd.SeadriftError(f"No output would keep the trained model; add -o NAME{SUFFIX}.")
    options = reading.keywords()
    examples = grids.read_series(data) if gridded else None if scheduler else sd.read_tracks(data, **options)
    with checkpoints_kept():
        trained = sd.train(
            data if examples is None else examples,
            sea,
            model=start,
            seed=seed,
            device=device,
            scheduler=scheduler,
            **options,
        )
        save_training(trained, outputs)
    print_notes((() if examples is None else examples.notes) + sea.notes)
    print(*trained.training["report"], sep="\n")
    print(f"Wrote {', '.join(map(str, outputs))}; use it with --model {files[0]}")

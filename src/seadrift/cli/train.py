"""`seadrift train`."""

from pathlib import Path
from typing import Annotated

import typer

from seadrift.cli.forcing import Area, Behind, Since, Until, WindBehind, forcing_from
from seadrift.cli.options import Currents, ModelName, Preset, Settings, Waves, Wind, model_settings
from seadrift.cli.reading import Columns, DayFirst, Sheet, TimeZone, Variables, print_notes, table_options


def train(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="Tracks, or a gridded series of currents.")],
    outputs: Annotated[
        list[Path],
        typer.Option("-o", "--output", metavar="FILE", help="A .seadrift file; also .png or .csv for loss curves."),
    ],
    currents: Currents = None,
    wind: Wind = None,
    waves: Waves = None,
    model: ModelName = "auto",
    preset: Preset = None,
    settings: Settings = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same model.")] = 0,
    columns: Columns = None,
    day_first: DayFirst = None,
    time_zone: TimeZone = None,
    sheet: Sheet = None,
    behind: Behind = None,
    wind_behind: WindBehind = None,
    since: Since = None,
    until: Until = None,
    area: Area = None,
    variables: Variables = None,
) -> None:
    """Fit a model to your own fleet, or to a series of currents."""
    import seadrift as sd
    from seadrift.api.losses import save_training, training_formats
    from seadrift.io.contents import holds_a_grid
    from seadrift.io.output import check_outputs
    from seadrift.learn.checkpoint import checkpoints_kept
    from seadrift.registry import SUFFIX

    gridded = holds_a_grid(data)
    start = sd.load_model(
        model, family="currents" if gridded else None, preset=preset, settings=model_settings(settings)
    )
    # The dates and the area cut the series that is learnt from, if there is one.
    cut = (None, None, None) if gridded else (since, until, area)
    sea = forcing_from(currents, wind, waves, behind, wind_behind, *cut, variables)
    check_outputs(outputs, training_formats(start), (*data, *sea.sources, model))
    if not (files := [path for path in outputs if path.suffix.lower() == SUFFIX]):
        raise sd.SeadriftError(f"No output would keep the trained model; add -o NAME{SUFFIX}.")
    examples = (
        forcing_from(data, None, None, None, None, since, until, area, variables)
        if gridded
        else sd.read_tracks(data, **table_options(columns, day_first, time_zone, sheet))
    )
    with checkpoints_kept():
        trained = sd.train(examples, sea, model=start, seed=seed)
        save_training(trained, outputs)
    print_notes(examples.notes + sea.notes)
    print(*trained.training["report"], sep="\n")
    print(f"Wrote {', '.join(map(str, outputs))}; use it with --model {files[0]}")

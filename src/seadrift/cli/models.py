"""`seadrift models`."""

from typing import Annotated

import typer


def models(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this model's settings.")] = None,
) -> None:
    """List the models of tracks, of currents and for screening, or show the settings of one."""
    from seadrift import registry

    families = registry.catalogue() if name is None else registry.describe_models(name)
    width = max(len(label) for lines in families.values() for label in lines) + 2
    blocks = [
        "\n".join([f"{job.capitalize()}:", *(f"  {label:{width}}{text}" for label, text in lines.items())])
        for job, lines in families.items()
    ]
    print(*blocks, sep="\n\n")

"""`loss_curves`: how a network's training went, as a table or a chart."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from seadrift.currents.networks.network import Network
from seadrift.errors import SeadriftError
from seadrift.forecasting.learned.neural import Neural
from seadrift.io.output import PathLike, check_outputs, staged
from seadrift.io.tables import TABLE_FORMATS, write_table
from seadrift.registry import SUFFIX, Model, ModelSource, load_model
from seadrift.screening.paper.neural import WindowNetwork

_CURVE_FORMATS = (".png", *TABLE_FORMATS)


def loss_curves(model: ModelSource) -> pd.DataFrame:
    """Rows `seed,epoch,training_loss,validation_loss,kept` from a network's last training. Epoch 0 is its start."""
    model = load_model(model)
    if not (_is_network(model) and model.training):
        raise SeadriftError(f"The model {model.name} has no loss curves; give a network made by `seadrift train`.")
    runs, first_seed = [], model.training["provenance"].get("settings", {}).get("seed", 0)
    for seed, member in enumerate(model.members, first_seed):
        training, validation = member.forecaster.arrays()["losses"].T
        epoch = np.arange(len(training))
        columns = {"seed": seed, "epoch": epoch, "training_loss": training, "validation_loss": validation}
        runs.append(pd.DataFrame(columns | {"kept": epoch == validation.argmin()}))
    return pd.concat(runs, ignore_index=True)


def training_formats(model: Model) -> list[str]:
    """What the model can be written as once it is trained."""
    return [SUFFIX, *(_CURVE_FORMATS if _is_network(model) else ())]


def save_training(model: Model, paths: Iterable[PathLike]) -> None:
    """Write a trained model, or its loss curves, as each path's extension asks."""
    with staged(check_outputs(paths, training_formats(model), model.sources)) as drafts:
        for draft in drafts:
            if draft.suffix.lower() == SUFFIX:
                model.save(draft)
            elif draft.suffix.lower() == ".png":
                from seadrift.plot import losses

                losses.write(loss_curves(model), draft, model.name, model.training["provenance"])
            else:
                write_table(loss_curves(model), draft, model.training["provenance"])


def _is_network(model: Model) -> bool:
    single = not model.settings.get("separate")
    return single and isinstance(model.members[0].forecaster, Neural | WindowNetwork | Network)

"""The model in use: the config's own, or the last update of it that was taken."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from seadrift.api.objects import load_object
from seadrift.errors import SeadriftError
from seadrift.forecasting.cases import untrained
from seadrift.live.config import Config
from seadrift.live.cycle import Cycle
from seadrift.registry import Model, load_model


class InUse(NamedTuple):
    version: int
    model: Model


def configured(config: Config) -> Model:
    try:
        load_object(config.object)
        if (model := load_model(config.model, settings=config.settings, family="tracks")).needs_training:
            raise untrained()
    except SeadriftError as error:
        raise SeadriftError(f"{config.file.name}, forecast: {error}") from None
    return model


def in_use(cycle: Cycle) -> InUse:
    """A change to the config's model, its file or its settings sets any update aside."""
    model = configured(cycle.config)
    digest = hashlib.sha256(json.dumps([model.name, cycle.config.settings], sort_keys=True).encode())
    for source in model.sources:
        digest.update(Path(source).read_bytes())
    last = cycle.store.records("SELECT * FROM models ORDER BY version DESC LIMIT 1")
    if not last or last[0]["base"] != digest.hexdigest():
        version = _add(cycle, model.name, digest.hexdigest(), None)
        cycle.say("model", f"Using {model.name}, as version {version}.")
        return InUse(version, model)
    return InUse(last[0]["version"], from_bytes(cycle, last[0]["file"]) if last[0]["file"] else model)


def replace_model(cycle: Cycle, file: bytes) -> int:
    """Returns the new version."""
    name, base = cycle.store.run("SELECT name, base FROM models ORDER BY version DESC LIMIT 1").fetchone()
    return _add(cycle, name, base, file)


def to_bytes(cycle: Cycle, model: Model) -> bytes:
    model.save(path := cycle.drafts / "candidate.seadrift")
    return path.read_bytes()


def from_bytes(cycle: Cycle, file: bytes) -> Model:
    (path := cycle.drafts / "updated.seadrift").write_bytes(file)
    return load_model(path)


def _add(cycle: Cycle, name: str, base: str, file: bytes | None) -> int:
    cycle.store.run("UPDATE models SET file = NULL WHERE version = (SELECT max(version) FROM models)")
    query = "INSERT INTO models (since, name, base, file) VALUES (?, ?, ?, ?)"
    return cycle.store.run(query, (cycle.now, name, base, file)).lastrowid or 0

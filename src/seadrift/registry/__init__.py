"""Finding models by name, and keeping trained ones in files."""

from seadrift.registry.describing import catalogue, describe_model_file, describe_models, models
from seadrift.registry.families import DEFAULT_MODEL
from seadrift.registry.loading import load_model
from seadrift.registry.model import SUFFIX, Model, ModelSource, drifter_key

__all__ = [
    "DEFAULT_MODEL",
    "SUFFIX",
    "Model",
    "ModelSource",
    "catalogue",
    "describe_model_file",
    "describe_models",
    "drifter_key",
    "load_model",
    "models",
]

"""Forcing from files is pickled as the way to read it, so that another process reads only the windows it needs."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from seadrift.errors import SeadriftError
from seadrift.fields import Field, Forcing, LazyFields, Rereadable


class Recipe:
    """`read` opens the forcing, and is small when pickled. It is called at most once in each process."""

    def __init__(self, read: Callable[[], Forcing]) -> None:
        self._read = read

    def __reduce__(self) -> tuple[Any, ...]:
        return Recipe, (self._read,)

    def attached_to(self, forcing: Forcing) -> Forcing:
        """The forcing that `read` gives, with fields that remember this recipe."""
        fields: dict[str, Any] = {role: self._marked(field, role) for role, field in forcing.fields.items()}

        def extras() -> dict[str, Field]:
            return {name: self._marked(field, name) for name, field in forcing.extras.items()}

        return replace(forcing, **fields, extras=LazyFields(extras, again=self._extras))

    @cached_property
    def _forcing(self) -> Forcing:
        return self._read()

    def _marked(self, field: Field, name: str, layer: int = 0) -> Field:
        behind = field.behind and self._marked(field.behind, name, layer + 1)
        read = Rereadable(field.read, partial(self._field, name, layer, _extent(field)))
        read.field = replace(field, read=read, behind=behind)
        return read.field

    def _extras(self) -> Mapping[str, Field]:
        return self._forcing.extras

    def _field(self, name: str, layer: int, extent: object) -> Field:
        found = self._forcing.fields.get(name) or self._forcing.extras.get(name)
        if not found or _extent(field := found.layers[layer]) != extent:
            raise SeadriftError(
                f"The files of the {name} have changed since they were opened; run again once they are complete."
            )
        return field


def _extent(field: Field) -> object:
    return field.shape, None if field.time is None else (len(field.time), field.time[0], field.time[-1])


def anchored(source: Any) -> Any:
    """Names of files as they would be found from any folder. Anything else is left as it is."""
    if isinstance(source, list | tuple):
        return [anchored(each) for each in source]
    return Path(source).expanduser().absolute() if isinstance(source, str | os.PathLike) else source

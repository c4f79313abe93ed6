"""Option groups: options that are declared once, and that a command takes as one parameter."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, ClassVar, get_args, get_origin

import typer


class OptionGroup:
    """The base of a dataclass whose fields are Typer options. `--help` lists them under its heading."""

    HEADING: ClassVar[str]


@dataclass
class Only:
    """In `Annotated[Group, Only("a b")]`, the fields that a command offers. The others keep their defaults."""

    names: str


def option(metavar: str, help: str, *names: str) -> typer.models.OptionInfo:
    return typer.Option(*names, metavar=metavar, help=help)


def with_groups_expanded(command: Callable[..., None]) -> tuple[Callable[..., None], dict[str, str]]:
    """The command as Typer must see it, with a parameter for each option; and the grouped options' headings."""
    groups: dict[str, tuple[type[OptionGroup], list[str]]] = {}
    flat: list[Parameter] = []
    for parameter in signature(command).parameters.values():
        hint = parameter.annotation
        kind, mark = get_args(hint) if get_origin(hint) is Annotated else (hint, None)
        if OptionGroup in getattr(kind, "__mro__", ()):
            fields = signature(kind).parameters
            names = mark.names.split() if mark else list(fields)
            groups[parameter.name] = kind, names
            flat += [fields[name] for name in names]
        else:
            flat.append(parameter)

    @wraps(command)
    def expanded(**values: Any) -> None:
        made = {key: kind(**{name: values.pop(name) for name in names}) for key, (kind, names) in groups.items()}
        command(**values, **made)

    expanded.__signature__ = Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in flat}
    return expanded, {name: kind.HEADING for kind, names in groups.values() for name in names}

"""What KML and GPX share. They are written as text, since a fleet has too many points for a tree of elements."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from seadrift.wording import printable


def element(tag: str, *children: str, **attributes: str) -> str:
    """An element round children that are XML already."""
    return f"{_opening(tag, attributes)}{''.join(children)}</{tag}>\n"


def texts(**values: object) -> str:
    """An element of plain text for each value."""
    return "".join(f"<{tag}>{escape(printable(str(value)), quote=False)}</{tag}>" for tag, value in values.items())


def save(path: Path, tag: str, children: Iterable[str], **attributes: str) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{_opening(tag, attributes)}\n')
        file.writelines(children)
        file.write(f"</{tag}>\n")


def place_name(name: str, lead_hours: float) -> str:
    return f"{name} +{lead_hours:g} h" if lead_hours else name


def _opening(tag: str, attributes: dict[str, str]) -> str:
    return "".join([f"<{tag}", *(f' {name}="{escape(value)}"' for name, value in attributes.items()), ">"])

"""`TextTable`: a table of text, for a terminal or a page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, Self

import pandas as pd

from seadrift.wording import printable

Column = Callable[[Any], str]
"""Makes a cell from a row."""


def number(name: str, style: str) -> Column:
    return lambda row: "–" if pd.isna(value := getattr(row, name)) else format(value, style)


def words(name: str, longest: int | None = 32) -> Column:
    return lambda row: printable(str(getattr(row, name)), longest)


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    blocks: list[list[list[str]]]
    """Groups of rows."""
    flush_left: list[bool]

    @classmethod
    def of(cls, frame: pd.DataFrame, keys: Mapping[str, Column], columns: Mapping[str, Column]) -> Self:
        """Rows that share their `keys` make a block, which shows them once."""
        blocks: dict[tuple[str, ...], list[list[str]]] = {}
        for row in frame.itertuples():
            block = blocks.setdefault(key := tuple(cell(row) for cell in keys.values()), [])
            block.append([*([""] * len(key) if block else key), *(cell(row) for cell in columns.values())])
        headings = [*keys, *columns]
        left = [name in keys or name in ("model", "protocol", "training", "feature", "against") for name in headings]
        return cls(headings, list(blocks.values()), left)

    def text(self) -> str:
        rows = [self.headings, *(row for block in self.blocks for row in block)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join(
                (cell.ljust if self.flush_left[k] else cell.rjust)(widths[k]) for k, cell in enumerate(row)
            ).rstrip()
            for row in rows
        )

    def html(self) -> str:
        def line(tag: str, row: list[str]) -> str:
            starts = (f'<{tag} style="text-align:left">' if left else f"<{tag}>" for left in self.flush_left)
            return (
                f"<tr>{''.join(f'{start}{escape(cell)}</{tag}>' for start, cell in zip(starts, row, strict=True))}</tr>"
            )

        bodies = "".join(f"<tbody>{''.join(line('td', row) for row in block)}</tbody>" for block in self.blocks)
        return f"<table><thead>{line('th', self.headings)}</thead>{bodies}</table>"

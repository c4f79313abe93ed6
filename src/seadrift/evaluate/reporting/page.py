"""A report as one web page, which needs no other file and no network."""

import json
from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape
from importlib.resources import files
from typing import Any

import pandas as pd

from seadrift.coast import CREDIT
from seadrift.evaluate.reporting.text_table import TextTable, number, words
from seadrift.wording import printable

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def whole(title: str, subtitle: str, caveats: Mapping[str, str], sections: Iterable[str], version: str) -> str:
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    warnings = "".join(
        f'<p class="caveat"><b>{escape(name)}</b> {escape(meaning)}</p>' for name, meaning in caveats.items()
    )
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style}</style></head>\n<body>"
        f"<header><h1>{escape(title)}</h1><p>{escape(subtitle)}.</p>{warnings}</header>\n"
        f"<main>{''.join(sections)}</main>\n"
        f"<footer>seadrift {escape(version)}. {escape(CREDIT)}.</footer></body></html>\n"
    )


def in_notebook(title: str, subtitle: str, rows: TextTable, remarks: Iterable[str]) -> str:
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b><br>{escape(subtitle)}'
        f"{rows.html()}{''.join(f'<p>{escape(remark)}</p>' for remark in remarks)}</div>"
    )


def section(heading: str, meaning: str, body: str) -> str:
    return f"<section><h2>{escape(heading)}</h2><p>{escape(meaning)}</p>{body}</section>\n"


def table(rows: TextTable) -> str:
    return f'<div class="wide">{rows.html()}</div>'


def notes(remarks: Iterable[object]) -> str:
    return "".join(f'<p class="note">{escape(printable(str(remark)))}</p>' for remark in remarks)


def picture(subject: str, png: bytes) -> str:
    return f'<img alt="Charts of {escape(subject)}" src="data:image/png;base64,{b64encode(png).decode()}">'


def models(entries: Mapping[str, Any], reports: Mapping[str, Iterable[object]], provenance: Mapping[str, Any]) -> str:
    """Each entry's CPU times and training."""
    rows = pd.DataFrame([vars(entry) | {"model": label} for label, entry in entries.items()])
    columns = {
        "model": words("model"),
        "fit s": number("fit_seconds", ",.1f"),
        "forecast s": number("forecast_seconds", ",.1f"),
        "training": words("training", None),
    }
    return table(TextTable.of(rows, {}, columns)) + _details(reports, provenance)


def _details(reports: Mapping[str, Iterable[object]], provenance: Mapping[str, Any]) -> str:
    """What each model learned, and the record of the run, folded away."""
    learned = "".join(
        f"<details><summary>What {escape(printable(label, 32))} learned</summary>{notes(sentences)}</details>"
        for label, sentences in reports.items()
        if sentences
    )
    record = escape(json.dumps(dict(provenance), indent=2))
    return f"{learned}<details><summary>Inputs and settings</summary><pre>{record}</pre></details>"

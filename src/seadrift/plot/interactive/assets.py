"""The viewer's script and style, each with Leaflet's, and the page that holds them."""

import base64
import hashlib
from functools import cache
from html import escape
from importlib.resources import files

_LEAFLET = "xstatic.pkg.leaflet"
_PARTS = (
    *("unpack", "words", "projection", "paint", "lines", "points", "movers", "regions", "raster", "arrows"),
    *("sketch", "land", "served_coast", "graticule", "sheets", "layout", "panel", "timebar", "tip", "viewer"),
)
_START = "window.viewer = new seadrift.Viewer(document.body); viewer.show(JSON.parse(document.scripts[0].text));"
_WHOLE_WINDOW = "html, body { height: 100%; margin: 0 }"


@cache
def script() -> str:
    """It defines `seadrift.Viewer`."""
    leaflet = (files(_LEAFLET) / "data/leaflet.js").read_text("utf-8").split("//# sourceMappingURL")[0]
    own = "\n".join(_own(f"{name}.js") for name in _PARTS)
    return f'{leaflet}\n;(() => {{\n"use strict";\n{own}\nwindow.seadrift = {{ Viewer }};\n}})();\n'


@cache
def style() -> str:
    return (files(_LEAFLET) / "data/leaflet.css").read_text("utf-8") + _own("viewer.css")


def page(title: str, scene_json: str) -> str:
    """Its policy lets it run its own script and style, and load or send nothing."""
    code, rules, scene = script() + _START, style() + _WHOLE_WINDOW, scene_json.replace("<", r"\u003c")
    policy = (
        f"default-src 'none'; script-src {_digest(code)}; style-src {_digest(rules)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{rules}</style>
</head>
<body>
<noscript>This map needs JavaScript; open the file in a web browser.</noscript>
<script type="application/json">{scene}</script>
<script>{code}</script>
</body>
</html>
"""


def _own(name: str) -> str:
    return (files(__package__) / "viewer" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

"""Each peer's own environment, built when first needed from the pins in `NAME.txt`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

from ..measure import JobFailed, kept_folder

NAMES = {
    "parcels3": "Parcels 3.1",
    "parcels4": "Parcels 4",
    "oceantracker": "OceanTracker",
    "opendrift": "OpenDrift",
    "trajan": "trajan",
}
_SHARED = {"parcels3": "parcels", "trajan": "opendrift"}


def python_of(peer):
    """`SEADRIFT_PEERS` may name a folder of ready environments, which are used as they are."""
    name = _SHARED.get(peer, peer)
    if ready := os.environ.get("SEADRIFT_PEERS"):
        return Path(ready, name, "bin/python").absolute()
    folder, pins = kept_folder() / "peers" / name, Path(__file__).with_name(f"{name}.txt")
    python, installed = folder / "bin/python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != pins.read_text():
        print(f"Installing {NAMES[peer]} in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        if subprocess.call([python, "-m", "pip", "install", "--quiet", "--no-deps", "-r", pins], stdout=sys.stderr):
            raise JobFailed(f"pip could not install {pins.name}, whose pins are for Python 3.11")
        installed.write_text(pins.read_text())
    return python

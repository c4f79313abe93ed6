"""Checks of commands that cannot run in a test: they install, never end, or take hours on real data."""

import argparse
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest import mock

import typer
from docs.pages import ROOT

from seadrift.cli import app

COMMANDS = typer.main.get_command(app).commands


class _Parsed(Exception):
    pass


def seadrift(words):
    COMMANDS[words[0]].make_context(words[0], words[1:])


def make(words):
    subprocess.run([shutil.which("make"), "--dry-run", *words], cwd=ROOT, check=True, capture_output=True)


def pip(words):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert words[0] == "install"
    for asked in re.findall(r"(?:seadrift|\.)\[(.*?)\]", " ".join(words)):
        assert set(asked.split(",")) <= set(extras)


def git(words):
    assert words[0] == "clone"
    Path(words[-1].rpartition("/")[2].removesuffix(".git")).mkdir()


def dask(words):
    from distributed.cli import dask_scheduler, dask_worker

    {"scheduler": dask_scheduler, "worker": dask_worker}[words[0]].main.make_context(words[0], words[1:])


def python(words):
    """A script of the project is run as far as the parsing of its options, if it has any."""
    if words[:2] == ["-m", "pip"]:
        return pip(words[2:])
    if words[:2] == ["-m", "venv"]:
        return None
    module, options = (words[1], words[2:]) if words[0] == "-m" else (None, words[1:])
    path = ROOT / (module.replace(".", "/") if module else words[0])
    path = path / "__main__.py" if path.is_dir() else path.with_suffix(".py")
    if not re.search(r"\.parse_args\(|Bench\(", path.read_text("utf-8")):
        return None
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        raise _Parsed(parse(parser, options))

    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        mock.patch.object(sys, "path", [str(ROOT if module else Path(path).parent), *sys.path]),
    ):
        try:
            runpy.run_module(module, run_name="__main__") if module else runpy.run_path(path, run_name="__main__")
        except _Parsed:
            return None
    raise AssertionError(f"{path} did not parse its options.")


PROGRAMS = {"make": make, "pip": pip, "git": git, "dask": dask, "python": python, "python3": python}

from dataclasses import dataclass
from typing import Annotated

import typer
from typer.testing import CliRunner

from seadrift.cli import app
from seadrift.cli.groups import Only, OptionGroup, option, with_groups_expanded


@dataclass
class Size(OptionGroup):
    HEADING = "Size"

    width: Annotated[int, option("N", "Across.")] = 1
    height: Annotated[int, option("N", "Up.", "--tall")] = 2


def test_a_command_gets_its_group_whole_but_offers_only_the_named_options():
    calls = []

    def draw(name: str, *, size: Annotated[Size, Only("height")]):
        calls.append((name, size))

    expanded, headings = with_groups_expanded(draw)
    (own := typer.Typer()).command()(expanded)
    assert CliRunner().invoke(own, ["box", "--tall", "5"]).exit_code == 0
    assert CliRunner().invoke(own, ["box", "--width", "5"]).exit_code == 2
    assert calls == [("box", Size(1, 5))] and headings == {"height": "Size"}


def test_help_lists_each_option_under_its_heading():
    sections = CliRunner().invoke(app, ["forecast", "--help"]).stdout.split("\n\n")
    by_heading = {text.partition(":")[0]: text for text in sections}
    assert "--hours" in by_heading["Options"] and "--day-first" in by_heading["Reading tables"]
    assert "--currents" in by_heading["Forcing"] and "--fetch-from" in by_heading["Forcing"]

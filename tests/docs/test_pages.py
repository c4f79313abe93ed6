"""Links lead somewhere, names exist, and the references are current."""

import re
import subprocess
import sys
from functools import cache
from pkgutil import resolve_name

import pytest
from docs.pages import PAGES, ROOT, anchors, inline
from docs.parsing import COMMANDS

from seadrift.registry.families import FAMILIES

MANUAL = [page for page in PAGES if page != "CHANGELOG.md"]
_OPTION = r"(?<![\w-])--[a-z][a-z-]*"
_OF_OTHER_TOOLS = {"--help", "--version", "--nthreads"}


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def links(page):
    """The file and the anchor of each that is relative."""
    targets = [each.attrs.get("href") or each.attrs["src"] for each in inline(page, "link_open", "image")]
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [(((ROOT / page).parent / file if file else ROOT / page).resolve(), anchor) for file, _, anchor in parts]


def options_of(command):
    return {word for each in COMMANDS[command].params for word in (*each.opts, *each.secondary_opts)}


@cache
def known_options():
    scripts = " ".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/**/*.py"))
    return _OF_OTHER_TOOLS.union(re.findall(f'"({_OPTION})"', scripts), *map(options_of, COMMANDS))


def is_stale(code):
    if (command := re.match(r"seadrift ([a-z]+)\b", code)) and command[1] not in COMMANDS:
        return True
    if command or code.startswith(("--", "python ")):
        known = options_of(command[1]) | {"--help"} if command else known_options()
        if not known.issuperset(re.findall(_OPTION, code)):
            return True
    paths = re.findall(r"(?<![\w/])(?:benchmarks|tests|docs|src)/[\w./-]*", code)
    paths += [name.replace(".", "/") for name in re.findall(r"-m (benchmarks[\w.]*)", code)]
    if not all((ROOT / path).exists() or (ROOT / f"{path}.py").exists() for path in paths):
        return True
    name = re.match(r"(?:sd|seadrift)(\.[\w.]*\w)", code)
    if name and code not in {family.entry_points for family in FAMILIES.values()}:
        try:
            resolve_name("seadrift" + name[1])
        except AttributeError:
            return True
    return False


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


@pytest.mark.parametrize("page", MANUAL)
def test_commands_options_paths_and_names_in_the_text_exist(page):
    assert not [each.content for each in inline(page, "code_inline") if is_stale(each.content)]


def test_the_index_lists_every_page():
    listed = {file.relative_to(ROOT.resolve()).as_posix() for file, _ in links("docs/README.md")}
    assert not {page for page in PAGES if page.startswith("docs/")} - listed - {"docs/README.md"}


def test_the_references_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs/write_reference.py", tmp_path], check=True)
    for name in "commands.md", "python.md":
        assert text_of(f"docs/{name}") == (tmp_path / name).read_text(encoding="utf-8"), "Run `make docs`."


def test_the_overviews_leave_nothing_out():
    models, formats = text_of("docs/models.md"), text_of("docs/formats.md")
    assert not [name for family in FAMILIES.values() for name in family.built_in if f"`{name}`" not in models]
    assert not [name for name in COMMANDS if f"`{name}`" not in formats and name not in ("models", "objects")]

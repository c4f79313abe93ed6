"""Every example runs as written. CONTRIBUTING.md says how to write one."""

import shutil
from types import SimpleNamespace
from unittest import mock

import pytest
from docs.example_files import now, write_all
from docs.pages import PAGES, Block, blocks
from docs.reader import Reader
from live.conftest import hook  # noqa: F401
from made_up_services import Services, argo_float, drifters

from seadrift import SeadriftError
from seadrift.sources.addresses import ADDRESSES, variable_of
from seadrift.web import server


@pytest.fixture(scope="session")
def example_files(tmp_path_factory):
    write_all(folder := tmp_path_factory.mktemp("examples"))
    return folder


@pytest.fixture
def services(monkeypatch, tmp_path):
    made_up = Services()
    made_up.now = int(now())
    buoys = drifters("2024-05-29", 10, **{"4101552": (-13, 38)})
    made_up.tables = dict.fromkeys(("OSMC_RealTime", "drifter_6hour_qc"), buoys)
    made_up.floats = {"aoml/2901746/2901746_Rtraj.nc": argo_float("2901746", "2024-01-01", -12, 38, "1111")}
    for service in ADDRESSES:
        monkeypatch.setenv(variable_of(service), f"{made_up.url}/{service}")
    monkeypatch.setattr("seadrift.sources.cache.cache_folder", lambda: tmp_path / "cache")
    yield made_up
    made_up.close()


@pytest.fixture
def reader(tmp_path, monkeypatch, services, hook):  # noqa: F811
    """Presses Ctrl-C once a server or a watch is idle. Servers take any free port of loopback."""
    impatient = SimpleNamespace(sleep=mock.Mock(side_effect=KeyboardInterrupt))
    for module in "web.server", "live.loop":
        monkeypatch.setattr(f"seadrift.{module}.time", impatient)
    listener = server._listener
    monkeypatch.setattr(server, "_listener", lambda *_: listener("127.0.0.1", 0))
    monkeypatch.setattr("seadrift.cli.serve.signal", mock.Mock())
    monkeypatch.setenv("FLEET_WEBHOOK", hook.url)
    (tmp_path / "work").mkdir()
    with Reader(tmp_path / "work", tmp_path, hook) as one:
        yield one


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_a_page_can_be_followed(page, reader, tmp_path, monkeypatch, request):
    if "guides/" not in page:  # a guide starts from nothing, on the real clock
        shutil.copytree(request.getfixturevalue("example_files"), tmp_path / "work", dirs_exist_ok=True)
        for module in "live.clock", "sources.cache":
            monkeypatch.setattr(f"seadrift.{module}.now", now)
    for block in blocks(page):
        try:
            reader.follow(block)
        except Exception as error:
            error.add_note(f"In the block at {block.where}.")
            raise


@pytest.mark.parametrize(
    ("language", "text", "excuse", "error", "words"),
    [
        ("sh", "seadrift forecast absent.csv", None, SeadriftError, "absent.csv"),
        ("sh", "seadrift models --absent | cat", None, AssertionError, "exited with 2"),
        ("sh", "seadrift simulate --from 0,0 --absent", "a GPU", Exception, "No such option"),
        ("sh", "pip install 'seadrift[absent]'", None, AssertionError, None),
        ("sh", "python benchmarks/papers/malta.py DATA --absent", None, SystemExit, "2"),
        ("python", "sd.forecast", None, NameError, "sd"),
        ("toml", "[fixes]\nfile = 'a.csv'", None, SeadriftError, "file"),
    ],
)
def test_a_wrong_example_fails(reader, language, text, excuse, error, words):
    with pytest.raises(error, match=words):
        reader.follow(Block("here", language, text, excuse))

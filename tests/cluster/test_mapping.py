import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from itertools import count, islice
from types import SimpleNamespace

import numpy as np
import pytest
import xarray as xr

import seadrift as sd
from seadrift import cli
from seadrift.cluster import connect, connection
from seadrift.errors import SeadriftError
from seadrift.fields import Field
from seadrift.io.output import check_outputs, staged, staged_part

EVERYWHERE = slice(None), slice(None), slice(None)


def write_grid(path, hours=3):
    lon, lat, time = np.arange(100.0), np.arange(60.0), np.datetime64("2020-01-01T00") + np.arange(hours)
    values = ("time", "lat", "lon"), np.random.default_rng(0).random((hours, 60, 100)), {"units": "m/s"}
    xr.Dataset({"uo": values, "vo": values}, {"time": time.astype("M8[ns]"), "lat": lat, "lon": lon}).to_netcdf(path)


def test_without_a_scheduler_dask_is_not_imported():
    program = """
import sys, numpy as np, pandas as pd, seadrift as sd, seadrift.cli.simulate
from seadrift.fields import Field, Forcing
sea = Forcing(Field.from_arrays(np.arange(3.0), np.arange(3.0), None, 0.1, 0.0))
assert sd.simulate(sea, sd.Release(1, 1), hours=1, coast="none").fates() == {"drifting": 1}
fixes = pd.DataFrame({"time": pd.date_range("2020", periods=50, freq="h"), "lon": np.arange(50) / 100, "lat": -30.0})
sd.screen(fixes), sd.forecast(fixes), sd.backtest, sd.train, sd.plan
assert not {"dask", "distributed"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_command_does_not_let_xarray_import_dask(command, tmp_path):
    write_grid(tmp_path / "currents.nc")
    done = command("info", "currents.nc", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0 and " xarray\n" in done.stderr and "dask.base" not in done.stderr


@pytest.mark.parametrize(("xarray", "hidden"), [("2026.9.0", True), ("2026.12.0", False), ("2027.1.0rc1", False)])
def test_dask_is_not_hidden_from_an_xarray_that_would_then_import_it(xarray, hidden, monkeypatch):
    monkeypatch.setattr(cli, "sys", SimpleNamespace(modules={}))
    monkeypatch.setattr("importlib.metadata.version", {"xarray": xarray}.get)
    cli._hide_dask(["info", "currents.nc"])
    assert ("dask" in cli.sys.modules) == hidden


def test_results_come_in_order_and_parts_are_taken_a_few_at_a_time(scheduler):
    for where in None, scheduler:
        parts = count()
        with connect(where) as cluster:
            found = list(islice(cluster.map(lambda part: (part**2, os.getpid()), parts, "Squaring"), 20))
        assert [square for square, _ in found] == [part**2 for part in range(20)]
        assert next(parts) <= 26
        assert (os.getpid() in {pid for _, pid in found}) == (where is None)


def test_every_worker_gets_work_though_one_has_threads_for_it_all(scheduler):
    with connect(scheduler) as cluster:
        assert len(set(cluster.map(lambda _: os.getpid(), range(4), "Asking"))) == 2
        held, start = cluster.starter(bytes)(10**6), cluster.starter(lambda _: os.getpid(), spread=True)
        assert len(set(cluster.collect([start(held) for _ in range(4)], "Asking"))) == 2


def test_steps_that_await_their_turn_are_dropped_when_the_client_leaves(workers, tmp_path):
    def wait_until(holds):
        deadline = time.monotonic() + 120
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def hold(number):
        (tmp_path / f"began-{number}").touch()
        wait_until((tmp_path / "go").exists)

    def running():
        states = workers.client.run(lambda dask_worker: [task.state for task in dask_worker.state.executing])
        return [state for each in states.values() for state in each]

    with connect(workers.address) as cluster:
        steps = list(map(cluster.starter(hold), range(4)))
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2 and len(running()) == len(steps))
    wait_until(lambda: set(running()) == {"cancelled"})
    (tmp_path / "go").touch()
    wait_until(lambda: not running())
    assert len(list(tmp_path.glob("began-*"))) == 2


def test_a_workers_refusal_is_the_same_sentence_and_a_given_client_stays_open(workers, tmp_path):
    def refuse(part):
        with (tmp_path / "tries").open("a") as file:
            file.write("x")
        raise SeadriftError("The part is bad; mend it.")

    with pytest.raises(SeadriftError, match=r"^The part is bad; mend it\.$"), connect(workers.client) as cluster:
        list(cluster.map(refuse, [0], "Refusing"))
    assert (tmp_path / "tries").read_text() == "x"
    assert workers.client.status == "running"


def test_a_module_that_the_workers_lack_is_named(scheduler, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def work(part): return part")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SeadriftError, match="uses the module only_here"), connect(scheduler) as cluster:
        list(cluster.map(__import__("only_here").work, [0], "Working"))
    with pytest.raises(SeadriftError, match="uses the module only_here"), connect(scheduler) as cluster:
        list(cluster.map(callable, [__import__("only_here").work], "Working"))


def test_a_passing_fault_is_tried_again(scheduler, tmp_path):
    def shaky(part):
        if not (mark := tmp_path / str(part)).exists():
            mark.touch()
            raise OSError("The disk was busy.")
        return part

    with connect(scheduler) as cluster:
        assert list(cluster.map(shaky, range(3), "Trying")) == [0, 1, 2]


def test_a_worker_killed_while_it_writes_leaves_a_whole_folder(workers, tmp_path):
    def write(part):
        with staged_part(folder, part, ".txt") as draft:
            draft.write_text(str(part))
            if part == 3 and not (mark := tmp_path / "killed").exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)

    with connect(workers.address) as cluster, staged([tmp_path / "parts"]) as (folder,):
        folder.mkdir()
        list(cluster.map(write, range(8), "Writing"))
    assert sum(process.poll() is None for process in workers.processes) == 1
    assert [path.read_text() for path in sorted((tmp_path / "parts").iterdir())[1:]] == list("01234567")


def test_a_folder_output_replaces_only_its_like(tmp_path):
    path = tmp_path / "run.parquet"
    for parts in 2, 1:
        with staged(check_outputs([path], [".parquet"])) as (folder,):
            folder.mkdir()
            for number in range(parts):
                with staged_part(folder, number, ".parquet") as draft:
                    draft.touch()
    assert [each.name for each in path.glob("part*")] == ["part-000000.parquet"]
    with pytest.raises(SeadriftError, match="also an input"):
        check_outputs([path], [".parquet"], [path / "part-000000.parquet"])


@pytest.mark.parametrize("name", ["notes.txt", ".notes", ".git/config", "lon/notes.txt"])
def test_a_folder_output_that_holds_a_users_file_is_kept(tmp_path, name):
    with staged([path := tmp_path / "run.zarr"]) as (folder,):
        (folder / "lon").mkdir(parents=True)
    (path / "lon/.DS_Store").touch()
    check_outputs([path], [".zarr"])
    (path / name).parent.mkdir(exist_ok=True)
    (path / name).touch()
    with pytest.raises(SeadriftError, match="is a folder with files added"):
        check_outputs([path], [".zarr"])
    with pytest.raises(OSError, match="not empty"), staged([path]) as (folder,):  # as when it comes during the run
        folder.mkdir()
    assert (path / name).exists()


def test_forcing_travels_as_the_names_of_its_files(scheduler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_grid("sea.nc")
    sea = sd.read_forcing("sea.nc", behind="sea.nc", area=(10, 10, 50, 50))
    changed = replace(sea.current, patchy=True)
    assert len(pickle.dumps(sea)) < 3000

    def read(_):
        return [field.read(*EVERYWHERE) for field in (*sea.current.layers, changed)], list(sea.extras)

    with connect(scheduler, sea.sources) as cluster:
        np.testing.assert_equal(list(cluster.map(read, [0], "Reading")), [read(0)])
        write_grid("longer.nc", hours=4)
        (tmp_path / "longer.nc").replace("sea.nc")
        with pytest.raises(SeadriftError, match="have changed since"):
            list(cluster.map(read, [0], "Reading"))


def test_forcing_in_memory_travels_only_if_it_is_small(scheduler, monkeypatch):
    field = Field.from_arrays(np.arange(100.0), np.arange(50.0), None, 0.5, 0.0)
    with connect(scheduler) as cluster:
        assert list(cluster.map(lambda _: field.read(*EVERYWHERE).max(), [0], "Reading")) == [0.5]
        monkeypatch.setattr("seadrift.cluster.job.MOST_BYTES", 10_000)
        with pytest.raises(SeadriftError, match="save the forcing to files"):
            list(cluster.map(lambda _: field, [0], "Reading"))


def test_workers_must_match_the_client(scheduler, tmp_path, monkeypatch):
    (path := tmp_path / "sea.nc").touch()
    with connect(scheduler) as cluster:
        ask = cluster._ask
        monkeypatch.setattr(cluster, "_ask", lambda *question: (path.unlink(), ask(*question))[1])  # gone for them
        with pytest.raises(SeadriftError, match=r"cannot see .*sea\.nc"):
            cluster.check_sees([path])
    monkeypatch.setattr("seadrift.cluster.remote.__version__", "99")
    with pytest.raises(SeadriftError, match="install seadrift 99 on every worker"):
        connect(scheduler).__enter__()


def test_what_is_not_a_scheduler_is_refused(workers, monkeypatch):
    for bad, words in (
        (min(workers.client.nthreads()), "No Dask scheduler answers"),
        (workers.address.replace("tcp", "tls"), "needs certificates"),
    ):
        with pytest.raises(SeadriftError, match=words):
            connect(bad).__enter__()
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SeadriftError, match="No Dask scheduler"):
        connect(f"127.0.0.1:{silent.getsockname()[1]}").__enter__()  # as a dashboard is


def test_a_scheduler_that_cannot_serve_is_refused(idle_scheduler, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for bad, words in (address, "No Dask scheduler answers"), ("127.0.0.1", "not an address"), (5, "is a int"):
            with pytest.raises(SeadriftError, match=words):
                connect(bad).__enter__()
    monkeypatch.undo()
    monkeypatch.setattr("seadrift.cluster.remote.WORKER_SECONDS", 0.1)
    with pytest.raises(SeadriftError, match="no workers"):
        connect(idle_scheduler).__enter__()
    monkeypatch.setattr(connection, "find_spec", lambda name: None)
    with pytest.raises(SeadriftError, match=r"seadrift\[cluster\]"):
        connect(address).__enter__()

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_fleet import fleet, of_every_kind

import seadrift as sd
from seadrift.packing import archive


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 18_000), st.integers(1, 9000), st.integers(1, 3)), min_size=2, max_size=4))
def test_overlapping_and_late_batches_give_their_union(tmp_path_factory, batches):
    table, path = fleet(2, 9001, decimals=7), tmp_path_factory.mktemp("append") / "a.sdpack"
    parts = [table[start : start + rows : step] for start, rows, step in batches]
    for part in parts:
        sd.pack(part, path, append=True)
    union = pd.concat(parts).drop_duplicates().sort_index().reset_index(drop=True)
    pd.testing.assert_frame_equal(sd.unpack(path).to_pandas(), union, rtol=0, atol=5.1e-6)


def test_only_the_chunks_that_new_rows_touch_are_decoded(tmp_path, monkeypatch):
    table, path = fleet(3, 9000), tmp_path / "a.sdpack"
    sd.pack(table[:-1], path)
    calls, decode = [], archive.decode_chunks
    monkeypatch.setattr(archive, "decode_chunks", lambda *given: calls.extend(given[0]) or decode(*given))
    assert sd.pack(table[-3:], path, append=True).notes == ("Added 1 row; 2 were there already.",)
    assert len(calls) == 1 and sd.unpack(path).to_pandas().equals(table)


def test_a_table_keeps_its_own_duplicates_but_gains_none(tmp_path):
    table, path = fleet(1, 5).iloc[[0, 1, 1, 2]], tmp_path / "a.sdpack"
    assert [sd.pack(part, path, append=True).rows for part in (table[:2], table, table)] == [2, 4, 4]


def test_what_was_unpacked_to_csv_adds_nothing(tmp_path):
    sd.pack(table := of_every_kind(), path := tmp_path / "a.sdpack")
    before = sd.unpack(path)
    before.save(tmp_path / "a.csv")
    for again in (tmp_path / "a.csv", table[["id", "time", "lon", "lat"]]):
        assert sd.pack(again, path, append=True).rows == len(table)
        pd.testing.assert_frame_equal(sd.unpack(path).to_pandas(), before.to_pandas())


def test_columns_may_come_and_go(tmp_path):
    table, path = fleet(2, 2), tmp_path / "a.sdpack"
    sd.pack(table[:2].assign(volts=[11, 12], serial=2**60 + 1), path)
    sd.pack(table[2:].assign(note="new"), path, append=True)
    back = sd.unpack(path).to_pandas()
    np.testing.assert_array_equal(back.volts, [11, 12, np.nan, np.nan])
    assert list(back.note) == ["", "", "new", "new"] and back.serial[0] == str(2**60 + 1)


def test_the_archives_settings_hold(tmp_path):
    sd.pack(fleet(1, 5)[:3], path := tmp_path / "a.sdpack", decimals=2)
    sd.pack(fleet(1, 5), path, append=True)
    assert sd.unpack(path).to_pandas().equals(fleet(1, 5).round({"lon": 2, "lat": 2}))
    with pytest.raises(sd.SeadriftError, match="keeps 2 decimals"):
        sd.pack(fleet(1, 6), path, append=True, decimals=5)


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    table = fleet(6, 50)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda group: sd.pack(group[1], tmp_path / "a.sdpack", append=True), table.groupby("id")))
    assert sd.unpack(tmp_path / "a.sdpack").to_pandas().equals(table)


def test_a_kill_while_writing_loses_nothing_and_leaves_no_lock(tmp_path):
    table, path = fleet(2, 50), tmp_path / "a.sdpack"
    sd.pack(table[:60], path)
    path.chmod(0o640)
    before = path.read_bytes()
    table.to_parquet(tmp_path / "all.parquet")
    dies = (
        "import os, seadrift as sd; os.fsync = lambda _: os._exit(9); sd.pack('all.parquet', 'a.sdpack', append=True)"
    )
    assert subprocess.run([sys.executable, "-c", dies], cwd=tmp_path).returncode == 9 and path.read_bytes() == before
    sd.pack(table, path, append=True)
    assert sd.unpack(path).to_pandas().equals(table) and (os.name == "nt" or path.stat().st_mode & 0o777 == 0o640)


def test_revised_rows_and_new_drifters_are_pointed_out(tmp_path):
    sd.pack(fleet(2, 3)[:3].assign(volts=12), path := tmp_path / "a.sdpack")
    assert sd.pack(fleet(2, 3).assign(volts=[12, 12, 11, 9, 9, 9]), path, append=True).notes == (
        "Added 4 rows; 2 were there already.",
        "1 added row had the id and time of a stored one, which is kept too.",
        "The archive gains 1 drifter, such as 'b001'.",
    )


def test_an_archive_is_not_added_to_itself(tmp_path):
    fleet(1, 3).to_csv(tmp_path / "a.csv", index=False)
    sd.pack(tmp_path, tmp_path / "all.sdpack", append=True)
    with pytest.raises(sd.SeadriftError, match="outside their folder"):
        sd.pack(tmp_path, tmp_path / "all.sdpack", append=True)

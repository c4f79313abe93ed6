from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from made_up_fleet import fleet, of_every_kind
from packing.second_reader import read_archive

import seadrift as sd
from seadrift.packing import archive, batches
from seadrift.packing.seals import sealed

DATA = Path(__file__).parents[1] / "data"
KINDS = ["bool", "int8", "uint16", "int64", "uint64", "float32", "float64", "datetime64[us]"]


@st.composite
def any_tracks(draw):
    rows = draw(st.integers(1, 60))

    def column(dtype, elements=None):
        return draw(arrays.arrays(dtype, rows, elements=elements))

    ids = np.array(draw(st.lists(st.sampled_from(["", "a", "007", "海"]), min_size=rows, max_size=rows)), object)
    time = column(np.int64, st.integers(-(2**52), 2**52)).astype("datetime64[us]")
    time[column(bool)] = np.datetime64("NaT", "us")
    lon, lat = column(float, st.floats(-180, 180)), column(float, st.floats(-90, 90))
    blank = column(bool)
    lon[blank] = lat[blank] = np.nan
    columns = {kind: column(np.dtype(kind)) for kind in KINDS}
    columns["decimal"] = column(np.int32) / 1000
    columns["text"] = np.array(draw(st.lists(st.text(max_size=4), min_size=rows, max_size=rows)), object)
    return sd.Tracks.from_rows(ids, time, lon, lat, columns)


@given(any_tracks(), st.integers(0, 8), st.floats(0, 0.5))
def test_positions_come_back_to_half_a_quantum_and_all_else_exactly(tmp_path_factory, tracks, decimals, parity):
    path = tmp_path_factory.getbasetemp() / "any.sdpack"
    sd.pack(tracks, path, decimals=decimals, parity=parity)
    back, table = sd.unpack(path).to_pandas(), tracks.to_pandas()
    for name in table.columns.drop(["lon", "lat"]):
        assert back[name].dtype == table[name].dtype
        np.testing.assert_array_equal(back[name].to_numpy(), table[name].to_numpy())
    for name in ("lon", "lat"):
        assert back[name].isna().equals(table[name].isna())
        assert not (abs((back[name] - table[name] + 180) % 360 - 180) > 0.5 * 10.0**-decimals + 1e-12).any()


def test_rounding_does_not_build_up_along_a_track(tmp_path):
    table = fleet(1, 10_000).assign(lon=np.arange(10_000) * 1.4e-5)
    assert "rounded to 5 decimals, by up to 0.44 m" in sd.pack(table, tmp_path / "a.sdpack").notes[0]
    assert abs(sd.unpack(tmp_path / "a.sdpack").tracks.lon - table.lon).max() < 5e-6


def test_version_1_files_keep_opening():
    table = sd.read_tracks(of_every_kind()).to_pandas()
    pd.testing.assert_frame_equal(sd.unpack(DATA / "version-1.sdpack").to_pandas(), table, check_exact=True)
    fixes = table[["id", "time", "lon", "lat"]].dropna().reset_index(drop=True)
    message = sd.unpack(DATA / "version-1.sdmsg")
    pd.testing.assert_frame_equal(message.to_pandas(), fixes, check_exact=True)
    assert message.recovered.any()


@pytest.mark.parametrize("table", [of_every_kind(), fleet(1, 4500, decimals=5)])
def test_a_reader_written_from_the_specification_agrees(tmp_path, table):
    sd.pack(table, tmp_path / "a.sdpack")
    headings, rows = read_archive((tmp_path / "a.sdpack").read_bytes())
    theirs, table = pd.DataFrame(rows, columns=headings), sd.read_tracks(table).to_pandas()
    pd.testing.assert_frame_equal(theirs.astype(table.dtypes), table, check_exact=True)


@given(any_tracks(), st.integers(1, 400))
def test_a_chunk_is_the_same_whatever_its_batch(tracks, cells):
    together = archive.encode_tracks(tracks, 5)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "_CELLS", cells)
        assert archive.encode_tracks(tracks, 5) == together


@pytest.mark.parametrize("cells", [500, 10**6])
def test_a_chunk_that_breaks_the_rules_takes_none_of_its_batch_with_it(tmp_path, monkeypatch, cells):
    monkeypatch.setattr(batches, "_CELLS", cells)
    sd.pack(table := fleet(6, 100), path := tmp_path / "a.sdpack")
    stored = archive.Archive.open(path.read_bytes(), "")
    entry, data, _ = stored.chunks[2]
    stored.chunks[2] = archive.Chunk(entry, sealed(bytes([33]) + data[1:-4], entry.id))
    path.write_bytes(archive.to_file(stored.directory, stored.chunks))
    back = sd.unpack(path, salvage=True)
    assert back.lost == (str(entry),)
    pd.testing.assert_frame_equal(back.to_pandas(), table[table.id != entry.id].reset_index(drop=True))


def test_no_row_cell_or_column_of_a_dirty_table_is_lost(tmp_path):
    clean = "".join(f"a,2024-03-01T{hour:02}:00,10.{hour},50,,{hour}\n" for hour in range(20))
    dirty = "a,2024-03-02,11,50,x,1\n" * 2 + "a,2024-03-03,999,50,,2\na,2024-03-04,,,y,3\na,soon,12,50,,4\n"
    (tmp_path / "a.csv").write_text(f"id,time,lon,lat,note,\n{clean}{dirty}a,,,,z,5\n,2024-03-05,13,50,,6\n,,,,,\n")
    assert "1 row with no time or position, kept" in sd.pack(tmp_path / "a.csv", tmp_path / "a.sdpack").notes[-1]
    back = sd.unpack(tmp_path / "a.sdpack").to_pandas()
    assert len(back) == 27 and list(back.column_6[[0, *range(21, 27)]]) == [6, 1, 1, 2, 3, 4, 5]
    assert (back.lon_as_given[23], back.lat_as_given[23], back.time_as_given[25]) == ("999", "50", "soon")
    assert "".join(back.note) == "xxyz"
    tracks = sd.read_tracks(tmp_path / "a.sdpack")
    assert list(tracks.ids) == ["a"] and len(tracks.time) == 24 and "left out (3)" in tracks.notes[0]
    sd.pack(tmp_path / "a.sdpack", tmp_path / "b.sdpack")
    pd.testing.assert_frame_equal(sd.unpack(tmp_path / "b.sdpack").to_pandas(), back)
    sd.unpack(tmp_path / "a.sdpack").save(*(tmp_path / f"b.{suffix}" for suffix in ("csv", "parquet", "nc")))
    assert len(pd.read_csv(tmp_path / "b.csv")) == 27


def test_a_column_that_cannot_be_kept_is_named(tmp_path):
    fleet(1, 3).assign(spectrum=[[1], [2], [3]]).to_parquet(tmp_path / "a.parquet")
    assert "'spectrum' holds lists" in sd.pack(tmp_path / "a.parquet", tmp_path / "a.sdpack").notes[0]


def test_one_drifter_is_decoded_alone(tmp_path, monkeypatch):
    sd.pack(table := fleet(), tmp_path / "a.sdpack")
    calls, decode = [], archive.decode_chunks
    monkeypatch.setattr(archive, "decode_chunks", lambda *given: calls.extend(given[0]) or decode(*given))
    back = sd.unpack(tmp_path / "a.sdpack", ids="b003").to_pandas()
    pd.testing.assert_frame_equal(back, table[table.id == "b003"].reset_index(drop=True))
    assert len(calls) == 1
    with pytest.raises(sd.SeadriftError, match="no drifter 'b9'"):
        sd.unpack(tmp_path / "a.sdpack", ids=["b9"])


@pytest.mark.parametrize("lines_a_degree", [1000, 6000, 3600])
def test_a_coarse_tracker_costs_no_more_for_being_kept_to_five_decimals(tmp_path, lines_a_degree):
    lines = (fleet(decimals=8)[["lon", "lat"]] * lines_a_degree).round()
    coarse, finest = (fleet().assign(**(lines / each).round(5)) for each in (lines_a_degree, 1e5))
    sizes = [sd.pack(table, tmp_path / "a.sdpack", parity=0).size for table in (coarse, finest)]
    assert sizes[0] < 1.05 * sizes[1]


def test_real_fixes_take_two_fifths_of_deltas_with_gzip(real_data, tmp_path):
    table = pd.read_parquet(real_data / "bench/pacific-2015.parquet")
    table = table[table.id.isin(table.id.unique()[::5])]
    sizes = sd.compare_sizes(table)
    assert sizes.ratio[0] > 2.5 and sizes.sdpack[1:].sum() == pytest.approx(sizes.sdpack[0], abs=30)
    sd.pack(table, tmp_path / "a.sdpack")
    back = sd.read_tracks(tmp_path / "a.sdpack").to_pandas()
    pd.testing.assert_frame_equal(back, sd.read_tracks(table).to_pandas(), check_exact=True)


@pytest.mark.parametrize("through_parquet", [False, True])
def test_long_integers_among_blanks_and_raw_bytes_lose_nothing(tmp_path, through_parquet):
    table = fleet(1, 3).assign(serial=pd.array([2**62 + 1, None, 3], "Int64"), shape=[b"\x01\xff", None, b"a"])
    if through_parquet:
        pq.write_table(pa.Table.from_pandas(table).replace_schema_metadata(), table := tmp_path / "a.parquet")
    sd.pack(table, tmp_path / "a.sdpack")
    back = sd.unpack(tmp_path / "a.sdpack").to_pandas()
    assert (list(back["serial"]), list(back["shape"])) == ([str(2**62 + 1), "", "3"], ["01ff", "", "61"])


@pytest.mark.parametrize("decimals", [1.0, True, np.int64(1)])
def test_settings_may_be_any_kind_of_number(tmp_path, decimals):
    table = fleet(1, 5, decimals=1)
    sd.pack(table, tmp_path / "a.sdpack", decimals=decimals, parity=np.float32(0.25))
    assert sd.unpack(tmp_path / "a.sdpack").to_pandas().equals(table)
    assert sd.from_packets(sd.to_packets(table, decimals=decimals)).to_pandas().equals(table)
    assert sd.compare_sizes(table, decimals=decimals).rows[0] == 5

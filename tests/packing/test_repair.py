from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import reedsolo
from hypothesis import given
from hypothesis import strategies as st
from made_up_fleet import fleet

import seadrift as sd
from seadrift.packing.reed_solomon import MISSING, correct, with_parity

TABLE = fleet(40, 2500)
SEEDS = st.integers(0, 2**32 - 1)


@dataclass(repr=False)
class Packed:
    data: bytes
    path: Path

    def opened(self, data, **options):
        self.path.write_bytes(data)
        return sd.unpack(self.path, **options)


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    path = tmp_path_factory.mktemp("repair") / "fleet.sdpack"
    sd.pack(TABLE, path)
    return Packed(path.read_bytes(), path)


def scattered(data, share, seed=0):
    rng, data = np.random.default_rng(seed), np.frombuffer(data, np.uint8).copy()
    hit = rng.choice(len(data), int(share * len(data)), replace=False)
    data[hit] ^= rng.integers(1, 256, len(hit), np.uint8)
    return data.tobytes()


def spoilt(data, how, where, share):
    length = int(share * len(data))
    start = int(where * (len(data) - length))
    junk = np.random.default_rng(0).bytes(length)
    middle = {"zeroed": bytes(length), "junk": junk, "cut": b"", "grown": junk + data[start : start + length]}[how]
    return data[:start] + middle + data[start + length :]


HOW = st.sampled_from(["zeroed", "junk", "cut", "grown"])


@given(st.integers(1, 128), st.integers(1, 127), st.floats(0, 1), SEEDS)
def test_parity_is_that_of_reedsolo_and_mends_up_to_its_bound(parity, rows, share_erased, seed):
    rng = np.random.default_rng(seed)
    data = rng.integers(0, 256, (rows, 3), np.uint8)
    grid = with_parity(data, parity)
    assert grid[:, 1].tobytes() == reedsolo.RSCodec(parity).encode(data[:, 1].tobytes())
    erased = round(share_erased * parity)
    hit = rng.permutation(len(grid))[: erased + (parity - erased) // 2]
    damaged, trust = grid.copy(), np.zeros_like(grid)
    damaged[hit], trust[hit[:erased]] = rng.integers(0, 256, (len(hit), 3)), MISSING
    correct(damaged, trust, parity)
    assert (damaged == grid).all()


def test_every_column_of_a_wide_grid_gets_its_own_parity():
    data = np.random.default_rng(0).integers(0, 256, (9, 1100), np.uint8)
    codec = reedsolo.RSCodec(26)
    assert [*map(bytes, with_parity(data, 26).T)] == [codec.encode(bytes(column)) for column in data.T]


@given(HOW, st.floats(0, 1), st.floats(0.001, 0.05))
def test_any_run_of_half_the_parity_is_repaired(packed, how, where, share):
    back = packed.opened(spoilt(packed.data, how, where, share))
    assert back.damage and back.to_pandas().equals(TABLE)


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: scattered(data, 0.01),
        lambda data: data[len(data) // 11 :],
        lambda data: data[: -len(data) // 11],
        lambda data: data[5000:-5000],
        lambda data: scattered(spoilt(data, "zeroed", 0.3, 0.03), 0.002),
        lambda data: data[:8192] + data[40960:] + data[8192:40960],
        lambda data: data + data[:20000],
    ],
    ids=["scattered", "head", "tail", "both ends", "mixed", "reordered", "repeated"],
)
def test_other_damage_is_repaired_and_mended_to_the_very_bytes(packed, harm):
    assert packed.opened(harm(packed.data)).to_pandas().equals(TABLE)
    assert sd.mend(packed.path).damage and packed.path.read_bytes() == packed.data


@given(HOW, st.floats(0, 1), st.floats(0.05, 0.8), st.sampled_from([0, 1e-4, 0.01]))
def test_past_repair_every_row_is_either_right_or_counted_as_lost(packed, how, where, share, scatter):
    try:
        back = packed.opened(scattered(spoilt(packed.data, how, where, share), scatter), salvage=True)
    except sd.SeadriftError as error:
        assert scatter and "nothing can be salvaged" in str(error)
        return
    gone = [loss.split()[3] for loss in back.lost]
    assert back.to_pandas().astype(TABLE.dtypes).equals(TABLE[~TABLE.id.isin(gone)].reset_index(drop=True))


def test_loss_is_an_error_that_names_it_and_leaves_the_file_alone(packed):
    half = spoilt(packed.data, "junk", 0.5, 0.5)
    with pytest.raises(sd.SeadriftError, match=r"lost 2,500 rows of b01\d between 2024-03-01T00:00:00Z and 2024-06-13"):
        packed.opened(half)
    for refuses in (sd.read_tracks, sd.mend, lambda path: sd.pack(fleet(1, 2), path, append=True)):
        with pytest.raises(sd.SeadriftError, match="past repair"):
            refuses(packed.path)
    assert packed.path.read_bytes() == half
    assert len(sd.unpack(packed.path, ids=["b000"]).tracks.time) == 2500


def test_stronger_parity_mends_more(tmp_path):
    sd.pack(TABLE, path := tmp_path / "a.sdpack", parity=0.4)
    assert Packed(b"", path).opened(spoilt(path.read_bytes(), "junk", 0.5, 0.35)).to_pandas().equals(TABLE)


def test_a_tiny_archive_survives_too(tmp_path):
    sd.pack(table := fleet(1, 3), path := tmp_path / "a.sdpack")
    data = path.read_bytes()
    for harmed in (data[400:], data[:-400], bytes(400) + data[400:]):
        pd.testing.assert_frame_equal(Packed(b"", path).opened(harmed).to_pandas(), table)


def test_joined_archives_and_foreign_files_are_refused(packed, tmp_path):
    sd.pack(fleet(1, 3), other := tmp_path / "a.sdpack")
    for data, message in {packed.data + other.read_bytes(): "several archives", b"": "not a seadrift archive"}.items():
        with pytest.raises(sd.SeadriftError, match=message):
            packed.opened(data)


@pytest.mark.parametrize("fixes", [4000, 12_000, 30_000])
@pytest.mark.parametrize("how", ["cut", "grown"])
def test_a_run_cut_from_or_put_into_a_small_archive_is_repaired_anywhere(tmp_path, fixes, how):
    sd.pack(table := fleet(1, fixes), path := tmp_path / "a.sdpack")
    data = path.read_bytes()
    for where in np.linspace(0, 1, 23):
        for share in (1.5 / len(data), 0.05):
            assert Packed(b"", path).opened(spoilt(data, how, where, share)).to_pandas().equals(table)

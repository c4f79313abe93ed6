import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from seadrift.io.tabular import cells
from seadrift.tracks import Tracks

ROWS = st.lists(st.tuples(st.sampled_from("abc"), st.integers(-5, 5), st.booleans()), max_size=12)


def numbered(rows):
    """Each row's longitude is its place in the input."""
    ids, hours = np.array([row[0] for row in rows], object), np.array([row[1] for row in rows], "datetime64[h]")
    return Tracks.from_rows(ids, hours, np.arange(len(rows)), np.zeros(len(rows)))


@given(ROWS, st.booleans())
def test_rows_are_sorted_by_id_and_time_and_ties_keep_their_order(rows, in_time_order):
    rows = sorted(rows, key=lambda row: row[1]) if in_time_order else rows
    assert list(numbered(rows).lon) == sorted(range(len(rows)), key=lambda k: rows[k][:2])


@given(ROWS)
def test_chosen_rows_stay_in_their_tracks_and_periods(rows):
    tracks = numbered(rows)
    kept = tracks.where(np.array([rows[int(k)][2] for k in tracks.lon], bool))
    expected = sorted(row[:2] for row in rows if row[2])
    assert list(kept.ids[kept.track_of_row]) == [name for name, _ in expected]
    periods = [(name, hour // 3) for name, hour in expected]
    assert list(kept.first_in_each(3 * 3600.0)) == [each not in periods[:k] for k, each in enumerate(periods)]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6), st.integers(1, 10))
def test_a_sample_of_cells_does_not_depend_on_how_the_file_was_cut(sizes, most):
    words = np.arange(sum(sizes)).astype(str)
    chunks = pa.chunked_array([list(each) for each in np.split(words, np.cumsum(sizes)[:-1])], pa.large_string())
    column = pd.Series(pd.arrays.ArrowStringArray(chunks), name="words")
    pd.testing.assert_series_equal(cells.sample(column, most), column.iloc[:: len(column) // most + 1])

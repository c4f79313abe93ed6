"""A CSV file of fixes in pandas, which is told the layout, checks nothing, and only parses and sorts."""

import pandas as pd

from .answers import rows_of


def read_csv(source, clock):
    with clock:
        table = pd.read_csv(source, engine="pyarrow").sort_values(["id", "time"])
    return rows_of(table)

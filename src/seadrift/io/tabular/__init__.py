"""From the cells of a table to ids, times, positions and measurements."""

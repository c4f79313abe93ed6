"""The colours of every map and chart. Using them loads no Matplotlib."""

INK, FAINT = "#1d2b36", "#62727f"
SEA, SHALLOWS, LAND, SHORE = "#edf5fa", "#b4d5e8", "#ccd2c5", "#5f6d6b"
BLUE, RED, ORANGE, AMBER, GREEN = "#1f5a8c", "#c0301c", "#ec7a2c", "#ffc247", "#12805c"

"""Experiments on how right seadrift is, most on real data: `python -m benchmarks.accuracy.NAME`."""

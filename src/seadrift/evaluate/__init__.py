"""Scoring models of `tracks`, of `currents` and `detectors`. The modules here serve both kinds of backtest."""

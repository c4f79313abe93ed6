"""The backtest of forecasts of tracks: cases, replays, scores and reports."""

"""The parts of `backtest`."""

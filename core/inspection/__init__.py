"""What turns a detection into an inspection: corrections, tolerances, verdicts, and the files that keep them.

All are immutable values. Start at `findings.inspect`. The modules here are what callers use; the
sub-packages do the work behind them.
"""

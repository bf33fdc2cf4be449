"""Writing formats that no reader shares code with."""

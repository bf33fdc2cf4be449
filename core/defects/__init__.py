"""Anomalous points grouped into defects, and their measures."""

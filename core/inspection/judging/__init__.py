"""Defects, gauges and parts against their limits, and the list that a person reviews."""

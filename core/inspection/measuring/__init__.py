"""Gauges, and other measures of a scan or its result. Nothing here gives a verdict."""

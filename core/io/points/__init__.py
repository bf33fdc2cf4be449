"""Formats that list points."""

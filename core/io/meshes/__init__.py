"""Formats that may join their points by faces."""

"""Geometry that several layers share."""

"""Smooth patches fitted to the surface, at every scale."""

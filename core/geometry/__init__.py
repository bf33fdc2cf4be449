"""Neighbours, thinning, normals and the reference surface."""

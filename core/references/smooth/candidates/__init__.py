"""Regions that stand out from the ring of surface around them, and by how much."""

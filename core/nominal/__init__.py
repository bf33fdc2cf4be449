"""The nominal source: what a form, good parts or a CAD model say that the surface should be."""

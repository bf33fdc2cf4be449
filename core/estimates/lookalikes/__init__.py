"""Each patch of the surface against like patches elsewhere: on this scan, on good parts, or in its lot."""

"""From a cloud of points to a surface: its frame, sites, links, normals and noise."""

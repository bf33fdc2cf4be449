"""What the same place looks like elsewhere on the part."""

"""The surface that the part would have without its defects."""

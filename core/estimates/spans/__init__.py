"""The surface that spans each place from its surroundings."""

"""Height maps, depth images and other formats that hold one value for each pixel."""

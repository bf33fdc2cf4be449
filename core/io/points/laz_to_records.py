"""Run as a module on a LAZ file: its point records, unpacked to the output."""

import sys

import laspy

from rakelight.core.io.points.las import BLOCK_POINTS

if __name__ == "__main__":
    # The parallel decoder sizes its buffers by the chunk table, which a damaged file inflates.
    with laspy.open(sys.argv[1], read_evlrs=False, laz_backend=laspy.LazBackend.Lazrs) as reader:
        for block in reader.chunk_iterator(BLOCK_POINTS):
            sys.stdout.buffer.write(block.array.tobytes())

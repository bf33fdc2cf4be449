"""Moving a file's body a block at a time, so that progress shows, a cancel acts and the window breathes."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, AnyStr, BinaryIO

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.limits import check_complete
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Floats

TEXT_BLOCK = 1 << 19
"""Characters parsed in one call that holds the GIL: about ten milliseconds' worth."""

BLOCK_LINES = 10_000
"""The same, in lines."""

BINARY_BLOCK = 1 << 24
"""Bytes moved between reports of progress."""

LONGEST_HEADER = 1 << 20
"""Bytes after which a header that has not ended never will."""


def header_lines(file: BinaryIO) -> Iterator[str]:
    """The lines of a header that is not blank, for the caller to stop at its last."""
    while file.tell() < LONGEST_HEADER and (line := file.readline(LONGEST_HEADER)):
        if text := line.decode("utf-8-sig", "replace").strip():
            yield text
    raise RakelightError("The file is incomplete: its header has no end.")


def text_blocks(file: IO[AnyStr], progress: Progress) -> Iterator[AnyStr]:
    """The rest of the file, in blocks of whole lines."""
    size, done = os.fstat(file.fileno()).st_size, 0
    while block := file.read(TEXT_BLOCK) + file.readline():
        progress("Reading", min(done / size, 1.0))
        done += len(block)
        yield block


def line_blocks(lines: Iterator[bytes], count: int, things: str) -> Iterator[list[bytes]]:
    """The next `count` lines, which the file has promised, in blocks."""
    for start in range(0, count, BLOCK_LINES):
        wanted = min(BLOCK_LINES, count - start)
        block = list(islice(lines, wanted))
        if len(block) < wanted:
            check_complete(count, start + len(block), things)
        yield block


def read_numbers(file: BinaryIO, progress: Progress) -> Floats:
    """The rest of the file as one run of numbers, whatever its lines."""
    return np.concatenate([np.empty(0), *(numbers(block) for block in text_blocks(file, progress))])


def numbers(text: bytes) -> Floats:
    """The numbers between white space. Programs under some locales write them with decimal commas."""
    try:
        return np.array(text.replace(b",", b".").split(), np.float64)
    except ValueError as error:
        word = str(error).rpartition(": b")[2][:40]
        raise RakelightError(f"The file is damaged: it holds {word} where a number belongs.") from None


def number_rows(lines: Sequence[bytes]) -> Floats:
    """One row of numbers for each line."""
    widths = {len(line.split()) for line in lines}
    if len(widths) > 1:
        raise RakelightError(
            f"The file is damaged or incomplete: its rows have from {min(widths)} to {max(widths)} values."
        )
    return numbers(b" ".join(lines)).reshape(len(lines), -1)


def read_bytes(file: BinaryIO, progress: Progress) -> Array:
    """The rest of the file."""
    data = np.empty(os.fstat(file.fileno()).st_size - file.tell(), np.uint8)
    for start in range(0, len(data), BINARY_BLOCK):
        progress("Reading", start / len(data))
        block = data[start : start + BINARY_BLOCK]
        block[:] = np.frombuffer(file.read(len(block)), np.uint8)
    return data


def row_blocks(count: int, size: int, progress: Progress) -> Iterator[slice]:
    """Slices of `size` rows that cover `count` rows to be written."""
    for start in range(0, count, size):
        progress("Writing", start / count)
        yield slice(start, min(start + size, count))


def write_records(file: BinaryIO, columns: Sequence[Array], progress: Progress) -> None:
    """Write the columns interleaved, little-endian and unpadded."""
    record = np.dtype([("", column.dtype.newbyteorder("<"), column.shape[1:]) for column in columns])
    for rows in row_blocks(len(columns[0]), BINARY_BLOCK // record.itemsize, progress):
        block = np.empty(rows.stop - rows.start, record)
        for name, column in zip(record.names or (), columns, strict=True):
            block[name] = column[rows]
        file.write(block.data)

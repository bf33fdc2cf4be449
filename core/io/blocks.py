"""Moving a file's body a block at a time, so that progress shows, a cancel acts and the window breathes."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO

import numpy as np

from rakelight.core.errors import RakelightError
from rakelight.core.io.encoding import decoded, zero_filled
from rakelight.core.io.limits import check_complete
from rakelight.core.progress import Progress
from rakelight.core.support.arrays import Array, Bools, Floats

TEXT_BLOCK = 1 << 19
"""Characters parsed in one call that holds the GIL: about ten milliseconds' worth."""

BLOCK_LINES = 10_000
"""The same, in lines."""

BINARY_BLOCK = 1 << 24
"""Bytes moved between reports of progress."""

LONGEST_HEADER = 1 << 20
"""Bytes after which a header that has not ended never will."""

_LINE_END = re.compile(r"\r\n?|\n")


def header_lines(file: BinaryIO, last: bytes) -> list[str]:
    """The lines that are not blank, up to the one that starts with `last`, or else as far as one may go."""
    lines = []
    while file.tell() < LONGEST_HEADER and (line := file.readline(LONGEST_HEADER)):
        lines.append(line)
        if line.lstrip().lower().startswith(last):
            break
    return list(filter(None, map(str.strip, decoded(b"".join(lines)).split("\n"))))


def text_blocks(text: str, progress: Progress) -> Iterator[str]:
    """The text in blocks of whole lines, which end in a line feed whatever they ended in."""
    start = 0
    while start < len(text):
        progress("Reading", start / len(text))
        ending = _LINE_END.search(text, start + TEXT_BLOCK)
        end = ending.end() if ending else len(text)
        block, start = text[start:end], end
        yield _LINE_END.sub("\n", block.replace("\r\n", "\n")) if "\r" in block else block


def text_lines(text: str, progress: Progress) -> Iterator[str]:
    for block in text_blocks(text, progress):
        yield from block.removesuffix("\n").split("\n")


def line_blocks(lines: Iterator[str], count: int, things: str) -> Iterator[list[str]]:
    """The next `count` lines, which the file has promised, in blocks."""
    for start in range(0, count, BLOCK_LINES):
        wanted = min(BLOCK_LINES, count - start)
        block = list(islice(lines, wanted))
        if len(block) < wanted:
            check_complete(count, start + len(block), things)
        yield block


def read_numbers(file: BinaryIO, progress: Progress) -> Floats:
    """The rest of the file as one run of numbers."""
    text = decoded(file.read())
    if text.endswith("\0\0"):
        raise zero_filled()
    return all_numbers(text, progress)


def all_numbers(text: str, progress: Progress) -> Floats:
    """A long text as one run of numbers, whatever its lines."""
    return np.concatenate([np.empty(0), *map(numbers, text_blocks(text, progress))])


def numbers(text: str) -> Floats:
    """The numbers between white space. Programs under some locales write them with decimal commas."""
    try:
        return np.array(text.replace(",", ".").split(), np.float64)
    except ValueError as error:
        word = str(error).rpartition(": ")[2][:40]
        raise RakelightError(f"The file is damaged: it holds {word} where a number belongs.") from None


def check_not_zero_filled(blank: Bools) -> None:
    """Refuse records that turn to NUL bytes for good, given which of them are nothing else."""
    if len(blank) > 2 and blank[-2] and blank[blank.argmax() :].all():
        raise zero_filled()


def number_rows(lines: Sequence[str]) -> Floats:
    """One row of numbers for each line."""
    widths = {len(line.split()) for line in lines}
    if len(widths) > 1:
        raise RakelightError(
            f"The file is damaged or incomplete: its rows have from {min(widths)} to {max(widths)} values."
        )
    return numbers(" ".join(lines)).reshape(len(lines), -1)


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

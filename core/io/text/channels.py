"""The matrices of a text file that holds several, such as heights followed by intensities."""

from collections.abc import Sequence
from dataclasses import dataclass

from rakelight.core.errors import RakelightError
from rakelight.core.io.grids.height_map import is_form_error
from rakelight.core.io.text.header import Header
from rakelight.core.io.text.layout import REMARK, Layout

MOST_UNNAMED = 4
"""More equal runs of rows than this, with nothing stated between them, are the pages of one matrix."""
LEADING_CHARACTERS = 200
"""Enough of a line to tell numbers from words."""


@dataclass(frozen=True)
class Channel:
    """Lines `start` to `end` of a file, and what the lines above them state."""

    start: int
    end: int
    header: Header


def channels(lines: Sequence[str], layout: Layout) -> list[Channel]:
    """Runs of rows are channels if each has a header of its own, or if they are a few of one height."""
    runs: list[list[int]] = []
    for number in range(layout.start, len(lines)):
        if number == layout.start or _is_row(lines[number], layout):
            if runs and runs[-1][1] == number:
                runs[-1][1] += 1
            else:
                runs.append([number, number + 1])
    # A line of a few numbers belongs to the next header, unless it ends the file, which is then cut.
    runs = [runs[0], *(run for run in runs[1:] if len(layout.dialect.cells(lines[run[0]])) >= layout.width)]
    heights = {end - start for start, end in runs}
    alike = len(runs) <= MOST_UNNAMED and len(heights) == 1 and min(heights) > 2

    found = [Channel(runs[0][0], runs[0][1], Header.of(layout.remarks, layout.dialect))]
    for start, end in runs[1:]:
        last = found[-1]
        header = Header.of("\n".join(lines[last.end : start]), layout.dialect)
        if alike or header.entries or last.header.number("rows") == last.end - last.start:
            found.append(Channel(start, end, header))
        else:
            found[-1] = Channel(last.start, end, last.header)
    return [*found[:-1], Channel(found[-1].start, len(lines), found[-1].header)]


def heights_among(found: Sequence[Channel]) -> Channel:
    """The first that is not stated to hold something else."""
    for channel in sorted(found, key=lambda each: is_form_error(each.header.channel)):
        if channel.header.holds_heights:
            return channel
    raise RakelightError("The file's header says that its values are not heights: export the height channel.")


def _is_row(line: str, layout: Layout) -> bool:
    if not line.strip(" ") or REMARK.match(line):
        return False
    first, *others = layout.dialect.cells(line[:LEADING_CHARACTERS]) or [""]
    labelled = layout.text_columns or layout.dialect.number(first) is not None
    if not labelled:
        return first[:1].isdigit() or first[:1] in "+-"  # A mistyped number, which parsing will name.
    return layout.dialect.numbers_in(others) > 0 or not (layout.text_columns and first)

"""Where a scan came from, exactly enough to open it again and to notice if it has changed."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from rakelight.core import io, samples
from rakelight.core.errors import RakelightError
from rakelight.core.io import ReadOptions
from rakelight.core.io.atomic import cause
from rakelight.core.progress import Progress, silent
from rakelight.core.scan import Scan


class ScanMissing(RakelightError):
    """The file is not where it was. Ask where it is now, and use `Source.moved_to`."""


class ScanChanged(RakelightError):
    """The scan is not the one that was inspected, so edits, which name its points, do not apply."""


class SampleChoice(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = samples.FIRST_SAMPLE
    points: int = samples.DEFAULT_POINTS
    seed: int = Field(0, ge=0)


class Source(BaseModel):
    """A file or a generated sample, as it was when opened. Get one from `open_file` or `open_sample`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: Path | None = None
    sample: SampleChoice | None = None
    sha256: str
    """Of the file, or of a sample's points as little-endian float32, which may differ between machines."""
    points: int
    read: ReadOptions = ReadOptions()

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.path is None) == (self.sample is None):
            raise ValueError("it must name either a path or a sample")
        return self

    @property
    def title(self) -> str:
        if self.sample:
            return f"{samples.SAMPLES.get(self.sample.name, self.sample.name)} (generated sample)"
        return printable(self.path.name if self.path else "")

    def with_unit(self, unit: str | None, override: bool = False) -> Self:
        """After the user has said what the unit is. `override` is for one that contradicts the file."""
        override |= self.read.override
        return self.model_copy(update={"read": self.read.changed(unit=unit, override=override)})

    def moved_to(self, path: str | os.PathLike[str]) -> Self:
        if self.sample:
            raise RakelightError("This inspection is of a generated sample, which has no file.")
        return self.model_copy(update={"path": Path(path).absolute()})

    def open_as_it_is(self, *, progress: Progress = silent) -> tuple[Scan, "Source"]:
        """Whatever is there now, changed or not."""
        if self.sample:
            scan, source = open_sample(self.sample.name, self.sample.points, self.sample.seed)
            return replace(scan, unit=self.read.unit or scan.unit), source.with_unit(self.read.unit)
        if self.path is None or not self.path.is_file():
            raise ScanMissing(f"The scan {self.title} is no longer at {printable(self.path)}.")
        return open_file(self.path, self.read, progress=progress)

    def reopen(self, *, progress: Progress = silent) -> Scan:
        """The very same points. Raises `ScanMissing` or `ScanChanged`."""
        scan, now = self.reread(self.read, progress=progress)
        if now.points != self.points:
            raise ScanChanged(
                f"The scan {self.title} gave {self.points:,} points when it was inspected, and now gives "
                f"{now.points:,}, to which the edits cannot be matched."
            )
        return scan

    def reread(self, options: ReadOptions, *, progress: Progress = silent) -> tuple[Scan, "Source"]:
        """The very same file, with other options. Raises `ScanMissing` or `ScanChanged`."""
        try:
            scan, now = self.model_copy(update={"read": options}).open_as_it_is(progress=progress)
        except RakelightError:
            if self.path and self.path.is_file() and file_hash(self.path) != self.sha256:
                raise self._changed() from None
            raise
        if self.path and now.sha256 != self.sha256:  # A sample's name, size and seed say all about it.
            raise self._changed()
        return scan, now

    def _changed(self) -> ScanChanged:
        return ScanChanged(f"The scan {self.title} has changed since it was inspected.")


def open_file(
    path: str | os.PathLike[str], options: ReadOptions | None = None, *, progress: Progress = silent
) -> tuple[Scan, Source]:
    """`read`, and a record of what was read."""
    path, options = Path(path), options or ReadOptions()
    before = _last_written(path)
    scan = io.read(path, options, progress=progress)
    source = Source(path=path.absolute(), sha256=file_hash(path), points=len(scan), read=options)
    if _last_written(path) != before:
        raise RakelightError(f"{path.name} changed while it was being read: wait until it is written.")
    return scan, source


def _last_written(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def open_sample(
    name: str = samples.FIRST_SAMPLE, points: int = samples.DEFAULT_POINTS, seed: int = 0
) -> tuple[Scan, Source]:
    scan = samples.sample(name, points, seed)
    digest = hashlib.sha256(scan.points.astype("<f4").data).hexdigest()
    return scan, Source(
        sample=SampleChoice(name=name, points=points, seed=seed), sha256=digest, points=points
    )


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise RakelightError(f"Cannot read {path}: {cause(error)}.") from error


def likeliest(folder: Path, ways: Iterable[Path | str], sha256: str | None) -> Path | None:
    """Where a file is now: the first of some `ways` from `folder` to one with this hash, or else to any."""
    places = dict.fromkeys(Path(os.path.normpath(folder / way)) for way in ways)
    found = list(filter(os.path.isfile, places))  # which never raises
    if len(found) > 1:
        found = [place for place in found if file_hash(place) == sha256] or found
    return next(iter(found), None)


def way_to(path: Path, folder: Path) -> Path | None:
    """The relative path, which lets the two be moved together. On Windows none leads to another drive."""
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:
        return None


def printable(name: object) -> str:
    """A file's name, or a message that holds one, with `?` for bytes that are in no encoding."""
    return str(name).encode(errors="replace").decode()

"""What a file may leave unsaid, declared once. Options, dialogs and recipes derive from here."""

from pydantic import ConfigDict, Field, field_validator

from rakelight.core.errors import RakelightError
from rakelight.core.io.units import unit_named
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from rakelight.core.settings import Checked


class ReadOptions(Checked):
    """How to read a file. An option that does not apply to it, or that contradicts it, is refused."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    unit: str | None = Field(None, description="The unit, if the file states none: µm, mm, cm, m, in or ft.")
    pitch: float | None = Field(None, gt=0, description="Height map: the distance between pixels.")
    pitch_y: float | None = Field(
        None, gt=0, description="Height map: the distance between rows, if it differs from the pitch."
    )
    height_scale: float | None = Field(
        None, gt=0, description="Height map: the length that a stored value of 1 stands for."
    )
    no_data: float | None = Field(
        None, description="The height or z that stands for no data (unsigned images: 0 unless given)."
    )
    depths: bool = Field(False, description="Height map: larger values are farther away, not higher.")
    columns: tuple[str, str, str] | None = Field(
        None, description="Table: the columns that hold x, y and z, by name or by number from 1."
    )
    height_map: bool | None = Field(
        None, description="Whether a matrix of numbers is a height map or a list of points."
    )
    intrinsics: tuple[float, float, float, float] | None = Field(
        None, description="Depth image: its camera's fx, fy, cx and cy, in pixels."
    )
    override: bool = Field(False, description="Let the unit, pitch and height scale replace the file's own.")

    @field_validator("intrinsics", mode="before")
    @classmethod
    def _split_intrinsics(cls, given: object) -> object:
        values = given.replace(",", " ").split() if isinstance(given, str) else given
        if isinstance(values, list | tuple) and len(values) != 4:
            raise ValueError("give four numbers, fx, fy, cx and cy, such as 525,525,319.5,239.5")
        return values

    @field_validator("intrinsics")
    @classmethod
    def _focal_lengths(cls, values: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if values and min(values[:2]) <= 0:
            raise ValueError("fx and fy must be above 0")
        return values

    @field_validator("unit")
    @classmethod
    def _known_unit(cls, name: str | None) -> str | None:
        if name is None:
            return None
        if (unit := unit_named(name)) not in MILLIMETRES_PER_UNIT:
            raise ValueError(f"choose one of {', '.join(MILLIMETRES_PER_UNIT)}")
        return unit

    @field_validator("columns", mode="before")
    @classmethod
    def _split_columns(cls, columns: object) -> object:
        names = columns.split(",") if isinstance(columns, str) else columns
        if isinstance(names, list | tuple) and len(names) != 3:
            raise ValueError("name three columns, for x, y and z, such as 2,3,4")
        return names


def conflict(options: ReadOptions, name: str, stated: str) -> list[str]:
    """Refuse an option that contradicts the file or, if it may override the file, give the notice."""
    given, title = getattr(options, name), name.replace("_", " ")
    both = (
        f"The file states its {title} as {stated}, and {given if name == 'unit' else f'{given:g}'} was given"
    )
    if options.override:
        return [f"{both} in its place."]
    raise RakelightError(f"{both}: leave out {name}, or add override if the file is wrong.")

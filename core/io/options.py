"""What a file may leave unsaid, declared once. Options, dialogs and recipes derive from here."""

from pydantic import ConfigDict, Field, field_validator

from rakelight.core.io.units import unit_named
from rakelight.core.scan import MILLIMETRES_PER_UNIT
from rakelight.core.settings import Checked


class ReadOptions(Checked):
    """How to read a file. An option that does not apply to the file is ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    unit: str | None = Field(
        None, description="The unit of the coordinates, in place of the file's: µm, mm, cm, m, in or ft."
    )
    pitch: float | None = Field(None, gt=0, description="Height map: the distance between pixels.")
    pitch_y: float | None = Field(
        None, gt=0, description="Height map: the distance between rows, if it differs from the pitch."
    )
    height_scale: float | None = Field(
        None, gt=0, description="Height map: the length that a stored value of 1 stands for."
    )
    no_data: float | None = Field(
        None, description="Height map: the value of a pixel with no data (unsigned images: 0 unless given)."
    )
    depths: bool = Field(False, description="Height map: larger values are farther away, not higher.")
    columns: tuple[str, str, str] | None = Field(
        None, description="Table: the columns that hold x, y and z, by name or by number from 1."
    )
    height_map: bool | None = Field(
        None, description="Whether a matrix of numbers is a height map or a list of points."
    )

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

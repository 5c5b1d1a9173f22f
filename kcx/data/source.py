"""How a config or a command names a dataset."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

TargetKind = Literal["labels", "numbers"]


class Source(BaseModel):
    """A catalog set, a file, or a UCI or OpenML id, with the options for reading it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str | None = Field(
        default=None, description="A catalog set; with path, uci or openml, the name to show."
    )
    path: str | None = Field(default=None, description="A data file, relative to the config file.")
    uci: int | None = Field(default=None, gt=0, description="The id of a set in the UCI repository.")
    openml: int | None = Field(default=None, gt=0, description="The id of a set on OpenML.")
    target: str | None = Field(default=None, description="The column to predict, or that holds the classes.")
    drop: tuple[str, ...] = Field(default=(), description="Columns to leave out.")
    categorical: tuple[str, ...] = Field(default=(), description="Columns to read as categories.")
    separator: str | None = Field(
        default=None, description="The character between cells; found if not given."
    )
    header: bool | None = Field(
        default=None, description="Whether a row names the columns; found if not given."
    )
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")

    @property
    def in_catalog(self) -> bool:
        return self.path is None and self.uci is None and self.openml is None

    @property
    def label(self) -> str:
        """The dataset's name in tables."""
        if self.name:
            return self.name
        if self.path is not None:
            from pathlib import Path

            return Path(Path(self.path).name.removesuffix(".gz")).stem
        return f"uci-{self.uci}" if self.uci else f"openml-{self.openml}"

"""Where a treebank's files are, and what to do if they are not there."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...infra.errors import InputError
from ..readers.folders import data_files
from ..sentence import Tally
from ..text import NoSuchFile, user_path
from .spec import TreebankSpec
from .tables import table_files


@dataclass(frozen=True)
class Locations:
    name: str
    spec: TreebankSpec
    base: Path
    """The folder that the study's paths are relative to."""

    @property
    def folder(self) -> Path:
        return self.base / user_path(self.spec.folder or "")

    def files(
        self, setting: str, patterns: Iterable[str], tally: Tally | None = None
    ) -> list[Path]:
        """The data among what the patterns match; `tally` gets the names of the rest."""
        try:
            found = data_files(patterns, self.folder, **self.spec.reading)
        except NoSuchFile as error:
            raise self._missing(setting, error.file) from None
        if tally is not None:
            tally.update(found.notes())
        return found.files

    def tables(self, setting: str, pattern: str) -> list[Path]:
        try:
            return table_files(pattern, self.folder)
        except NoSuchFile as error:
            raise self._missing(setting, error.file) from None

    def file(self, setting: str, name: str) -> Path:
        path = self.folder / user_path(name)
        if not path.exists():
            raise self._missing(setting, path)
        return path

    def _missing(self, setting: str, path: object) -> InputError:
        key = f"treebanks.{self.name}"
        remedy = (
            f"Correct the study, or use --set {key}.{setting}=PATH. "
            f"Paths start in {self.folder.absolute()}, which --set {key}.folder=FOLDER changes. "
        )
        if setting == "vectors":
            remedy += f"--set {key}.vectors= starts from random vectors."
        else:
            remedy += "--set grid.treebank=NAME runs one treebank alone."
        return InputError("no such file", remedy, path)

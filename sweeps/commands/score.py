"""`score`: one prediction file against its gold file. Imports neither Ray, MLflow nor torch."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...datasets.readers.folders import data_files
from ...datasets.readers.formats import FileLayout, take_layout, tree_kind_of
from ...datasets.sentence import Tally
from ...datasets.text import STANDARD_INPUT
from ...infra.errors import InputError
from ...infra.settings import build
from ...stats.scoring.bracket_files import no_garbage_collection
from ...stats.scoring.titles import TITLES
from ..tasks.kinds import TASKS
from ..tasks.outputs.scored import ScoreRequest, of_side


def score(
    gold: str | Path,
    predicted: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    evalb_params: str | Path | None = None,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Percentages and counts by name, with the scorer's `settings` and the readers' `notes`.

    `settings` are those of `[evaluation]`, and `trees`, `format` and `columns`; with
    `evalb_params` they are `functions`, `dialect`, `penalise_unparsed` and `first`.
    """
    values, tally = dict(settings or {}), Tally()
    if str(gold) == str(predicted) == STANDARD_INPUT:
        raise InputError("only one file can be standard input", "Name the other.")
    encoding = values.pop("encoding", encoding)
    layout = build(FileLayout, take_layout(values))
    with _folder_for_pipes() as folder, no_garbage_collection():
        sides = []
        for side, source in (("gold", gold), ("predicted", predicted)):
            found = data_files([source], encoding=encoding, **vars(layout))
            tally.update(of_side(side, found.notes()))
            sides.append([_readable_twice(p, folder / side) for p in found.at_least_one()])
        request = ScoreRequest(
            sides[0], sides[1], values, encoding, layout.format, layout.columns, evalb_params
        )
        format = "brackets" if evalb_params is not None else layout.format
        task = TASKS[tree_kind_of(sides[0][0], encoding, format, layout.columns)]
        scores = task.score_files(request, tally)
    return scores | {"notes": dict(+tally)}


def titled(scores: Mapping[str, Any]) -> dict[str, Any]:
    """The result of `score` for people to read: plain LAS comes first, and is called so."""
    leading = ("uas", "las_universal", "precision", "recall", "f1", "well_formed")
    first = {name: scores[name] for name in leading if name in scores}
    return {
        TITLES.get(name, name): titled(value) if name == "within_cutoff" else value
        for name, value in (first | dict(scores)).items()
    }


@contextlib.contextmanager
def _folder_for_pipes() -> Iterator[Path]:
    """An error about a copy in it names the pipe, not the folder."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except InputError as error:
            if error.file and Path(error.file).is_relative_to(folder):
                error.file = Path(error.file).name
            raise


def _readable_twice(path: Path, folder: Path) -> Path:
    """A pipe is copied, as the format is told from the start of the file before it is read."""
    if str(path) != STANDARD_INPUT and path.is_file():
        return path
    folder.mkdir(exist_ok=True)
    copy = folder / ("standard input" if str(path) == STANDARD_INPUT else path.name)
    with copy.open("wb") as target:
        if str(path) == STANDARD_INPUT:
            shutil.copyfileobj(sys.stdin.buffer, target)
        else:
            target.write(path.read_bytes())
    return copy

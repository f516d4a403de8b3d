"""A pair of command lines, checked for all that can be known before they run."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...infra.settings import setting_error
from ..protocol import Workplace
from .commands import Commands
from .fields import check_fields, dataclass_of
from .running.lines import checked_line, placeholders
from .running.transcript import Keep
from .spec import WHOLE_CONLLU, ArchitectureSpec

_EVERYWHERE = ("model", "python", "threads", "device")
_ONLY_IN = {"train": ("train", "dev"), "parse": ("input", "output")}


class CommandSource:
    takes_vectors = False

    def __init__(self, name: str, spec: ArchitectureSpec, where: str) -> None:
        if not spec.train and not spec.parse:
            remedy = "Give `python_class`, or the command lines `train` and `parse`."
            raise setting_error(where, "defines no parser", remedy)
        if spec.kind is None:
            remedy = 'Add kind = "dependency" or kind = "constituency".'
            raise setting_error(f"{where}.kind", "this setting is required", remedy)
        self.name, self.kind, self.uses_gpu = name, spec.kind, spec.uses_gpu
        self.version = str(spec.version)
        self._spec, self._where = spec, where
        self._check_names()
        defaults = {"seed": 1} | spec.settings
        shared = [*_EVERYWHERE, *spec.files, *defaults]
        self._lines = {
            "train": checked_line(spec.train, [*_ONLY_IN["train"], *shared], f"{where}.train"),
            "parse": checked_line(
                spec.parse, [*_ONLY_IN["parse"], *shared, *spec.decoding], f"{where}.parse"
            ),
        }
        self._check_use()
        self.settings = dataclass_of("Settings", defaults)
        self.decoding = dataclass_of("Decoding", spec.decoding)
        input_format = spec.input or ("conllu" if spec.kind == "dependency" else "text")
        self.reads_gold_tags = input_format != "text"
        self.definition: dict[str, Any] = {step: list(line) for step, line in self._lines.items()}
        self.definition |= {"input": input_format, "shuffle": spec.shuffle}
        self.definition["model_files"] = list(spec.model_files)
        if spec.whole_conllu and input_format != "conllu":
            cause = 'needs kind = "dependency" and input = "conllu"'
            raise setting_error(f"{where}.whole_conllu", cause, "Remove one of them.")
        if spec.whole_conllu:
            self.definition[WHOLE_CONLLU] = True

    def start(self, settings: Any, place: Workplace, keep: Keep | None) -> Commands:
        seconds = {"train": self._spec.train_seconds, "parse": self._spec.parse_seconds}
        return Commands(self.name, self.kind, self.definition, seconds, settings, place, keep)

    def free_texts(self, values: Mapping[str, Any]) -> list[str]:
        """The settings that would put other text than a number into the parse command."""
        used = placeholders(self._lines["parse"])
        return [n for n, v in values.items() if n in used and not isinstance(v, int | float)]

    def check_programs(self, base: Path, files: dict[str, Path]) -> None:
        if os.name != "posix":
            raise setting_error(self._where, "command lines need Linux or macOS", "Use a class.")
        for step, line in self._lines.items():
            key, program = f"{self._where}.{step}", line[0]
            for argument in line:
                beside = not os.path.isabs(argument) and os.path.isfile(base / argument)
                if beside and "." in argument:
                    remedy = f'Add files = {{ name = "{argument}" }}, and write {{name}}.'
                    raise setting_error(key, f"'{argument}' is not where commands run", remedy)
            named = placeholders([program])
            if named and (program != f"{{{named[0]}}}" or named[0] not in ("python", *files)):
                remedy = "Begin with a program's name, {python} or one of `files`."
                raise setting_error(key, f"'{program}' cannot be the program", remedy)
            if named and named[0] in files and not shutil.which(files[named[0]]):
                remedy = "Make it executable, or put its interpreter before it."
                raise setting_error(key, f"{files[named[0]]} cannot be run", remedy)
            relative = os.sep in program and not os.path.isabs(program)
            if not named and (relative or not shutil.which(program)):
                remedy = "Install it on the PATH, or name its file under `files`."
                raise setting_error(key, f"the program '{program}' is not found", remedy)

    def _check_names(self) -> None:
        spec = self._spec
        taken = {*_EVERYWHERE, *_ONLY_IN["train"], *_ONLY_IN["parse"], "tags"}
        seed = spec.settings.get("seed", 1)
        if type(seed) is not int or seed < 0:
            raise setting_error(f"{self._where}.settings.seed", "must be a whole number from 0")
        for table in ("settings", "decoding", "files"):
            where, values = f"{self._where}.{table}", getattr(spec, table)
            if table != "files":
                check_fields(values, where)
            for name in values:
                if name in taken:
                    cause = f"the name '{name}' is taken"
                    raise setting_error(f"{where}.{name}", cause, "Choose another.")
            taken |= {*values, "seed"}

    def _check_use(self) -> None:
        """A setting that reaches no command would give the same model under several names."""
        train, parse = (placeholders(self._lines[step]) for step in ("train", "parse"))
        if "model" not in train:
            remedy = "Have it write into that folder, as in {model}/grammar."
            raise setting_error(f"{self._where}.train", "does not use {model}", remedy)
        if "seed" not in train and not self._spec.shuffle:
            remedy = (
                "Add {seed} to the command, or set `shuffle = true` so that the seed shuffles "
                "the training sentences."
            )
            raise setting_error(f"{self._where}.train", "does not use {seed}", remedy)
        for table, used in (
            ("settings", [*train, *parse, "seed", "tag_column"]),
            ("decoding", parse),
        ):
            for name in getattr(self._spec, table):
                if name not in used:
                    key, remedy = f"{self._where}.{table}.{name}", "Pass it on, or remove it."
                    raise setting_error(key, f"no command line uses {{{name}}}", remedy)

"""Training and parsing by command lines."""

import contextlib
import dataclasses
import fnmatch
import os
import random
import shlex
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...datasets.sentence import Sentence, TreeKind
from ...datasets.text import read_utf8_lines
from ...infra.errors import InputError
from ..protocol import Training, Workplace
from .checks import WrongOutput
from .parser import Facts
from .running.exchange import SUFFIXES, TREE_FORMATS, read_output, write_sentences
from .running.lines import filled, placeholders
from .running.process import run_command
from .running.transcript import Keep, excerpt, transcript
from .spec import WHOLE_CONLLU

_REJECTED = "rejected-output.txt"
_QUOTED_LINES = 3
_QUOTED_CHARACTERS = 400


@dataclass(frozen=True)
class Commands:
    name: str
    kind: TreeKind
    definition: Mapping[str, Any]
    seconds: Mapping[str, float]
    settings: Any
    place: Workplace
    keep: Keep | None

    def train(self, training: Training) -> Facts:
        sentences = list(training.train)
        if self.definition["shuffle"]:
            random.Random(self.settings.seed).shuffle(sentences)
        work, format = self._new_work_folder(), TREE_FORMATS[self.kind]
        paths = {part: work / f"{part}{SUFFIXES[format]}" for part in ("train", "dev")}
        self._write(paths["train"], sentences, format)
        self._write(paths["dev"], training.dev, format)
        self._run("train", paths, stdin=paths["train"])
        self._thin_model()
        return {f"{step}_command": shlex.join(self.definition[step]) for step in ("train", "parse")}

    def parse(self, sentences: Sequence[Sentence], decoding: Any) -> Sequence[Sentence]:
        format = self.definition["input"]
        given = self._new_work_folder() / f"input{SUFFIXES[format]}"
        self._write(given, sentences, format)
        values = {"input": given, "output": self._output}
        values |= dataclasses.asdict(decoding) if decoding else {}
        try:
            self._run("parse", values, stdin=given)
        except InputError:
            self.rejected()
            raise
        if not self._output.is_file():
            raise WrongOutput("wrote no file {output}")
        try:
            return read_output(self._output, self.kind)
        except InputError as error:
            where = f" at line {error.line}" if error.line else ""
            format = TREE_FORMATS[self.kind]
            raise WrongOutput(f"gave output that is not {format}{where}: {error.cause}") from None

    def output(self) -> Sequence[str]:
        if not self._output.is_file():
            raise InputError(f"{self.name} wrote no file {{output}}", self._see("parse"))
        return ["\n".join(read_utf8_lines(self._output))]

    def rejected(self) -> str:
        if self.keep is None or not self._output.is_file():
            return self._see("parse")
        self.keep(_REJECTED, excerpt(self._output))
        return f"See logs/{_REJECTED} and logs/parse.log in the trial's folder."

    @property
    def _scratch(self) -> Path:
        return self.place.model.parent

    @property
    def _output(self) -> Path:
        return self._scratch / "work" / f"output{SUFFIXES[TREE_FORMATS[self.kind]]}"

    def _write(self, path: Path, sentences: Sequence[Sentence], format: str) -> None:
        write_sentences(path, sentences, format, self.kind, WHOLE_CONLLU in self.definition)

    def _thin_model(self) -> None:
        model, patterns = self.place.model, self.definition["model_files"]
        written = [path for path in model.rglob("*") if path.is_file()]
        unwanted = [
            path
            for path in written
            if not any(fnmatch.fnmatchcase(path.relative_to(model).as_posix(), p) for p in patterns)
        ]
        if len(unwanted) == len(written):
            what = "none of `model_files`" if written else "nothing"
            cause = f"the train command of {self.name} wrote {what} into the folder {{model}}"
            raise InputError(cause, self._see("train"))
        for link in {*written} - {*unwanted}:
            if link.is_symlink():  # as `best` may be, to a file that is about to go
                target = link.resolve()
                link.unlink()
                shutil.copyfile(target, link)
        for path in unwanted:
            path.unlink()

    def _new_work_folder(self) -> Path:
        work = self._output.parent
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        return work

    def _run(self, step: str, values: Mapping[str, Any], stdin: Path) -> None:
        place, line = self.place, self.definition[step]
        known = {"model": place.model, "threads": place.threads, "device": place.device}
        known |= {"python": sys.executable, **place.files, **dataclasses.asdict(self.settings)}
        arguments, used = filled(line, known | dict(values)), placeholders(line)
        environment = {"OMP_NUM_THREADS": str(place.threads), "PYTHONUNBUFFERED": "1"}
        if place.device == "cpu":  # Ray shows its GPUs also to trials that were granted none
            environment["CUDA_VISIBLE_DEVICES"] = ""
        log_file, what = self._scratch / f"{step}.log", f"the {step} command of {self.name}"
        with contextlib.ExitStack() as stack:
            log = stack.enter_context(transcript(log_file, self.keep))
            log.write(os.fsencode(f"$ {shlex.join(arguments)}\n"))
            start = log.tell()
            by_name = "train" in used or "input" in used
            source = stack.enter_context(Path(os.devnull if by_name else stdin).open("rb"))
            printed = step == "parse" and "output" not in used
            target = stack.enter_context(self._output.open("wb")) if printed else log
            try:
                code = run_command(
                    arguments,
                    (source, target, log),
                    folder=self._output.parent,
                    scratch=self._scratch,
                    environment=environment,
                    seconds=self.seconds[step],
                )
            except (OSError, ValueError) as error:
                remedy = "It must be installed on every machine that runs trials."
                raise InputError(f"{what} could not start ({error})", remedy) from None
        if code is None:
            cause = f"{what} was stopped after {self.seconds[step]:g} seconds"
            raise InputError(cause, f"Raise `{step}_seconds`. {self._see(step)}".strip())
        if code:
            ending = (
                f"was killed ({signal.strsignal(-code)})" if code < 0 else f"exited with {code}"
            )
            raise InputError(f"{what} {ending}{_last_words(log_file, start)}", self._see(step))

    def _see(self, step: str) -> str:
        return f"See logs/{step}.log in the trial's folder." if self.keep else ""


def _last_words(log: Path, start: int) -> str:
    lines = [line.strip() for line in excerpt(log, start).decode(errors="replace").splitlines()]
    text = " / ".join(list(filter(None, lines))[-_QUOTED_LINES:])[-_QUOTED_CHARACTERS:]
    return ": " + "".join(c if c.isprintable() else " " for c in text) if text else ""

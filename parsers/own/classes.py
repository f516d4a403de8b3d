"""Training and parsing by a user's class, in this process."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...datasets.sentence import Sentence
from ...infra.errors import InputError
from ..protocol import ParserClass, Training, Workplace
from .checks import WrongOutput
from .fields import is_plain
from .modules import OwnModules
from .parser import Facts
from .running.transcript import Keep, printing_to, transcript


class Instance:
    def __init__(
        self,
        cls: type,
        name: str,
        settings: Any,
        place: Workplace,
        keep: Keep | None,
        modules: OwnModules,
    ) -> None:
        self._class, self._name, self._keep = cls, name, keep
        self._settings, self._place, self._modules = settings, place, modules
        self._parser: Any = None
        self._output: Sequence[Any] = ()

    def train(self, training: Training) -> Facts:
        with self._running("train"):
            facts = self._new().train(training)
        given = facts.items() if isinstance(facts, Mapping) else ()
        return {str(k): v if is_plain(v) else str(v) for k, v in given} | {"class": self._name}

    def parse(self, sentences: Sequence[Sentence], decoding: Any) -> Sequence[Any]:
        with self._running("parse"), contextlib.redirect_stdout(sys.stderr):  # stdout is for trees
            if self._parser is None:
                self._parser = self._new()
            found = self._parser.parse(sentences, *([] if decoding is None else [decoding]))
            self._output = ()
            if not isinstance(found, Iterable):
                raise WrongOutput(f"gave {found!r} for its trees")
            self._output = [found] if isinstance(found, str) else list(found)
            return self._output

    def output(self) -> Sequence[Any]:
        return self._output

    def rejected(self) -> str:
        return f"{self._name}.parse must give one Sentence with a tree for each that it gets."

    def _new(self) -> ParserClass:
        parser: ParserClass = self._class(self._settings, self._place)
        return parser

    @contextlib.contextmanager
    def _running(self, step: str) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._keep:
                log = transcript(self._place.model.parent / f"{step}.log", self._keep)
                stack.enter_context(printing_to(stack.enter_context(log)))
            stack.enter_context(self._modules.in_place())
            try:
                yield
            except SystemExit as stop:  # it would end the worker
                cause = f"{self._name}.{step} called exit({stop.code!r})"
                raise InputError(
                    cause, "Have it return, or raise an exception if it fails."
                ) from stop

"""pcfgla's side of `kernels.py`: the operations that its sums need, and the time that they take."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.steps.constituency_steps import read, warm_up
from parsesweep.parsers.pcfgla import em, search
from parsesweep.parsers.pcfgla import parser as pcfgla
from parsesweep.parsers.pcfgla.settings import Settings
from parsesweep.parsers.protocol import Training
from parsesweep.stats.scoring.brackets import bracket_scores


def _sizes(grammar: Any, rules: np.ndarray) -> np.ndarray:
    return grammar.substates.sizes[grammar.rules[rules]].astype(np.int64)


def _e_step(estimator: Any) -> int:
    """A multiplication and an addition for each weight of each node's rule, three times."""
    rules = estimator.corpus.node_rules
    return 6 * int(_sizes(estimator.grammar, rules[rules >= 0]).prod(axis=1).sum())


def _forest(forest: Any, grammar: Any, _: Any) -> int:
    """Children's scores are combined per edge, and meet a rule's weights once per item."""
    rules = forest.edges[:, 0]
    items = np.repeat(np.arange(len(forest.items)), np.diff(forest.first))[rules >= 0]
    rules = rules[rules >= 0]
    first = np.append(True, (np.diff(rules) != 0) | (np.diff(items) != 0))[: len(rules)]
    sizes = _sizes(grammar, rules)
    return int(6 * sizes[:, 1:].prod(axis=1).sum() + 4 * sizes[first].prod(axis=1).sum())


def _chart(grammar: Any, scores: np.ndarray) -> int:
    """As if no pair of children could be skipped at any width."""
    (binary, _, pairs), n = grammar.by_children, len(scores)
    return (len(pairs) - 1) * n * (n * n - 1) // 3 + len(binary) * n * (n - 1)


def grammar_steps(data: Path) -> Iterator[tuple[str, float, float, None]]:
    operations: Counter[str] = Counter()
    seconds: dict[str, float] = {}

    def timed(name: str, work: Callable[..., Any], count: Callable[..., int]) -> Any:
        def run(*arguments: Any) -> Any:
            began = time.process_time()
            result = work(*arguments)
            seconds[name] = seconds.get(name, 0.0) + time.process_time() - began
            operations[name] += count(*arguments)
            return result

        return run

    warm_up()
    with (
        mock.patch.object(em.Estimator, "expect", timed("E-step", em.Estimator.expect, _e_step)),
        mock.patch.object(search, "Chart", timed("coarse chart", search.Chart, _chart)),
        mock.patch.object(
            search, "edge_posteriors", timed("refined passes", search.edge_posteriors, _forest)
        ),
    ):
        trained = pcfgla.train(Settings(), Training(read(data / "train.mrg"), [], bracket_scores))
        trained.parser.parse([sentence.without_tree() for sentence in read(data / "test.mrg")])
    for name, spent in seconds.items():
        yield f"pcfgla, {name}", operations[name], spent, None

"""Training, loading and parsing, as the sweep asks for them."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...datasets.sentence import Sentence, Tally
from ...infra.errors import InputError
from ..protocol import Parses, Trained, Training, dev_sample
from . import checkpoint
from .binarise import Node, restore
from .corpus import index_corpus
from .cycles import model_of, run_cycle, treebank_grammar
from .kernels.grammar import FIRST_TAG
from .lexicon import Lexicon
from .model import LearntGrammar, read_model, write_model
from .search import Search
from .settings import Decoding, Settings

CHART_BYTES = 1 << 30
"""A sentence whose chart would be larger is left unparsed."""
TAG_PENALTIES = (1e-20, 1e-6, 1e-2, 1.0)
"""The factor on a tree for each gold tag that it gives up, in the fallback `fewest-tags`. The
milder ones are for sentences that give up so many that their scores leave the range of a float."""


class PcfglaParser:
    def __init__(self, model: LearntGrammar) -> None:
        self.model = model

    @functools.cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.model)

    @functools.cached_property
    def _search(self) -> Search:
        return Search(self.model, self._lexicon)

    def parse(self, sentences: Sequence[Sentence], decoding: Decoding | None = None) -> Parses:
        decoding = decoding or Decoding()
        tally = Tally()
        parsed = []
        for sentence in sentences:
            tree = self._tree(sentence, decoding, tally)
            tags, brackets = restore(tree) if tree else (None, None)
            parsed.append(dataclasses.replace(sentence, tags=tags, brackets=brackets))
        return Parses(parsed, tally)

    def save(self, folder: Path) -> None:
        write_model(self.model, folder)

    def _tree(self, sentence: Sentence, decoding: Decoding, tally: Tally) -> list[Node] | None:
        if not sentence.words:
            reason = "no words"
        elif len(sentence) > decoding.max_length:
            reason = f"more than {decoding.max_length} words"
        elif self._search.coarse.chart_bytes(len(sentence)) > CHART_BYTES:
            reason = "too long for the chart's memory"
        else:
            scores = self._lexicon.scores(sentence.words)
            if decoding.tags == "gold":
                tree = self._tree_from_gold_tags(sentence, scores, decoding, tally)
            else:
                tree = self._search.best_tree(scores, decoding, tally)
            if tree:
                return tree
            strict = decoding.tags == "gold" and decoding.fallback == "unparsed"
            reason = "their gold tags allow no tree" if strict else "the grammar allows no tree"
        tally[f"sentences unparsed: {reason}"] += 1
        return None

    def _tree_from_gold_tags(
        self, sentence: Sentence, scores: np.ndarray, decoding: Decoding, tally: Tally
    ) -> list[Node] | None:
        if sentence.tags is None or len(sentence.tags) != len(sentence):
            remedy = 'Give a tag for every word, or parse with tags = "own".'
            raise InputError("gold tags are missing", remedy, sentence.file, sentence.line)
        gold = np.array([self._lexicon.tags.get(tag, -1) for tag in sentence.tags])
        unknown = gold < 0
        allowed = (self._lexicon.tag_of_state == gold[:, None]) | unknown[:, None]
        # Scaled by the gold tag's own score, so that the penalty is the same for every word.
        shares = self._lexicon.shares
        relative = scores / (scores * allowed * shares).sum(axis=1, keepdims=True)

        tree = None
        if unknown.any():
            tally["gold tags not seen in training"] += int(unknown.sum())
        else:
            tree = self._search.best_tree(relative * allowed, decoding, tally)
        if tree or decoding.fallback == "unparsed":
            return tree
        if decoding.fallback == "own-tags":
            tree = self._search.best_tree(scores, decoding, tally)
        else:
            penalised = (np.where(allowed, relative, scores * factor) for factor in TAG_PENALTIES)
            trees = (self._search.best_tree(each, decoding, tally) for each in penalised)
            tree = next(filter(None, trees), None)
        if tree:
            changed = sum(a != b for a, b in zip(restore(tree)[0], sentence.tags, strict=True))
            tally[f"sentences whose gold tags allow no parse: fallback {decoding.fallback}"] += 1
            tally["gold tags given up"] += changed
        return tree


def train(settings: Settings, training: Training) -> Trained:
    """Runs on one CPU thread, whatever `training` offers."""
    tally = Tally()
    corpus = index_corpus(training.train, settings.rare_threshold, tally)
    run = checkpoint.run_digest(settings, corpus)
    state = training.checkpoint.load() if training.checkpoint else None
    resumed = checkpoint.unpack(run, state) if state else None
    if state and not resumed:
        tally["checkpoints ignored: damaged or from another run"] += 1
    grammar, curve = resumed or (treebank_grammar(corpus), [])
    dev = dev_sample(training.dev, settings.dev_sample)

    parser = None
    steps = range(1, settings.cycles + 1) if settings.cycles else range(1)
    for cycle in steps[len(curve) :]:
        if cycle:
            grammar = run_cycle(corpus, grammar, settings, cycle)
        model, log_likelihood = model_of(corpus, grammar, settings, cycle)
        parser = PcfglaParser(model)
        metrics = {"log_likelihood": log_likelihood, "substates": _substates(model)}
        if dev:
            predicted = parser.parse([sentence.without_tree() for sentence in dev]).sentences
            metrics["dev_f1"] = float(training.score(dev, predicted)["f1"])
        curve.append({"step": cycle, **metrics})
        training.report(cycle, metrics)
        if training.checkpoint:
            training.checkpoint.save(functools.partial(checkpoint.pack, run, grammar, curve[:]))

    parser = parser or PcfglaParser(model_of(corpus, grammar, settings, settings.cycles)[0])
    facts: dict[str, str | int | float] = {
        "symbols": len(corpus.symbols) - FIRST_TAG,
        "substates": _substates(parser.model),
        "rules": corpus.phrasal_rules,
    }
    return Trained(parser, curve, tally, facts)


def load(folder: Path, device: str = "cpu", threads: int = 1) -> PcfglaParser:
    """The parser runs on one CPU thread, whatever is offered."""
    return PcfglaParser(read_model(folder))


def _substates(model: LearntGrammar) -> int:
    return int(model.grammar.substates.sizes[FIRST_TAG:].sum())

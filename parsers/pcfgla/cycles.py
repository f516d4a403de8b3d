"""From the treebank grammar through split, merge and smooth to a model."""

import numpy as np

from .binarise import TAG
from .corpus import Corpus, distinct_rows
from .em import Estimator, maximise
from .kernels.grammar import FLOOR, Grammar, Substates
from .model import LearntGrammar
from .settings import Settings

NEGLIGIBLE = 1e-10
"""A model's weights below this become FLOOR, and so take no room in its file."""


def treebank_grammar(corpus: Corpus) -> Grammar:
    """Relative frequencies, with one substate a symbol."""
    grammar = Grammar.zeros(Substates.unsplit(len(corpus.symbols)), corpus.rules)
    grammar.weights[grammar.offsets[:-1]] = np.bincount(corpus.node_rules[corpus.node_rules >= 0])
    maximise(grammar, np.ones_like(grammar.weights))
    return grammar


def run_cycle(corpus: Corpus, grammar: Grammar, settings: Settings, cycle: int) -> Grammar:
    """Depends on nothing but its arguments, so that a resumed run repeats it exactly."""
    random = np.random.default_rng([settings.seed, cycle])
    estimator = Estimator(corpus, split(grammar, settings.split_noise, random))
    estimator.iterate(settings.split_iterations)
    estimator = Estimator(corpus, merge(estimator, settings.merge_share))
    estimator.iterate(settings.merge_iterations)
    is_tag = np.array([symbol.kind == TAG for symbol in corpus.symbols])
    smoothing = np.where(is_tag, float(settings.lexicon_smoothing), float(settings.rule_smoothing))
    estimator.iterate(settings.smooth_iterations, smoothing)
    return estimator.grammar


def split(grammar: Grammar, noise: float, random: np.random.Generator) -> Grammar:
    finer = grammar.split()
    factors = random.random(len(finer.weights), np.float32)
    factors *= 2 * noise
    factors += 1 - noise
    # Padding is still 0 here, so it takes no share.
    maximise(finer, factors)
    return finer


def merge(estimator: Estimator, share: float) -> Grammar:
    """Undoes that share of the latest splits which loses the least likelihood."""
    estimator.expect()
    paths = estimator.grammar.substates.paths.copy()
    seconds = np.flatnonzero(paths % 2)
    ranked = seconds[np.argsort(estimator.merge_losses()[seconds], kind="stable")]
    paths[ranked[: int(share * len(ranked))]] -= 1
    return estimator.grammar.joined(paths, estimator.frequencies())


def model_of(
    corpus: Corpus, grammar: Grammar, settings: Settings, cycles: int
) -> tuple[LearntGrammar, float]:
    """What parsing needs, from one more E-step; and the log-likelihood of the training trees."""
    estimator = Estimator(corpus, grammar)
    estimator.expect()
    entries, entry_of_token = distinct_rows(corpus.tokens)
    posteriors = estimator.posteriors(corpus.token_nodes)[:, : grammar.substates.sizes.max()]
    counts = np.stack([np.bincount(entry_of_token, column) for column in posteriors.T], axis=1)
    phrasal = Grammar.zeros(grammar.substates, grammar.rules[: corpus.phrasal_rules])
    phrasal.weights[:] = grammar.weights[: len(phrasal.weights)]
    phrasal.weights[phrasal.weights < NEGLIGIBLE] = FLOOR
    model = LearntGrammar(
        settings=settings,
        cycles=cycles,
        symbols=corpus.symbols,
        grammar=phrasal,
        frequencies=estimator.frequencies(),
        chains=corpus.chains,
        words=corpus.words,
        entries=np.column_stack([entries, np.bincount(entry_of_token)]),
        entry_counts=counts.astype(np.float32),
    )
    return model, estimator.log_likelihood()

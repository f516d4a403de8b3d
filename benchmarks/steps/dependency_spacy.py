"""spaCy's side of `dependency.py`. It runs in spaCy's own environment: JSON in, JSON out."""

import json
import random
import resource
import statistics
import sys
import time
from typing import Any

import spacy
from spacy.tokens import Doc
from spacy.training import Example

BATCH_SENTENCES = 32
MODEL = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "parser",
    "extra_state_tokens": False,
    "hidden_width": 128,
    "maxout_pieces": 3,
    "use_upper": True,
    "tok2vec": {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": 96,
            "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE", "POS"],
            "rows": [5000, 1000, 2500, 2500, 100],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 96,
            "depth": 4,
            "window_size": 1,
            "maxout_pieces": 3,
        },
    },
}


def unparsed(vocab: Any, words: list[str], tags: list[str]) -> Doc:
    """One sentence, which the parser may not split."""
    return Doc(vocab, words, pos=tags, sent_starts=[True] + [False] * (len(words) - 1))


def example(
    vocab: Any, words: list[str], tags: list[str], heads: list[int], relations: list[str]
) -> Example:
    """In spaCy a root is its own head, and its relation is ROOT."""
    own = [head - 1 if head else word for word, head in enumerate(heads)]
    labels = [name if head else "ROOT" for head, name in zip(heads, relations, strict=True)]
    return Example(unparsed(vocab, words, tags), Doc(vocab, words, heads=own, deps=labels))


def tree(doc: Doc) -> tuple[list[int], list[str]]:
    heads = [0 if token.head.i == token.i else token.head.i + 1 for token in doc]
    return heads, ["root" if token.dep_ == "ROOT" else token.dep_ for token in doc]


def main() -> None:
    startup = time.process_time()
    job = json.load(sys.stdin)
    spacy.util.fix_random_seed(job["seed"])
    nlp = spacy.blank("xx")
    parser = nlp.add_pipe("parser", config={"model": MODEL})
    examples = [example(nlp.vocab, *sentence) for sentence in job["train"]]
    optimiser = nlp.initialize(lambda: examples)
    shuffler, words = random.Random(job["seed"]), sum(map(len, examples))
    epochs, parsings, trees = [], [], []
    for _ in range(job["epochs"]):
        shuffler.shuffle(examples)
        start = time.process_time()
        for first in range(0, len(examples), BATCH_SENTENCES):
            nlp.update(examples[first : first + BATCH_SENTENCES], sgd=optimiser, drop=0.1)
        epochs.append(time.process_time() - start)

        docs = [unparsed(nlp.vocab, *sentence) for sentence in job["test"]]
        start = time.process_time()
        docs = list(parser.pipe(docs, batch_size=256))
        parsings.append(time.process_time() - start)
        trees.append([tree(doc) for doc in docs])

    result = {
        "startup": startup,
        "training": sum(epochs),
        "three_epochs": sum(epochs[:3]),
        "train_rate": words / statistics.median(epochs),
        "parse_rate": sum(map(len, docs)) / statistics.median(parsings),
        "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "trees": trees,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()

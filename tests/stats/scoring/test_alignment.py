"""Scores under `align`, against the official scorer of Universal Dependencies."""

import random

import pytest
from udtools import udeval

from parsesweep import score
from parsesweep.datasets.readers.conll import conll_sentences, read_conll
from parsesweep.infra.errors import InputError
from parsesweep.stats.scoring.attachment import (
    AttachmentScoring,
    attachment_fractions,
    attachment_metrics,
    count_attachments,
)
from parsesweep.stats.scoring.breakdown import arc_breakdown

OFFICIAL = {"tokens_f1": "Tokens", "words_f1": "Words", "sentences_f1": "Sentences"}
OFFICIAL |= {name: name.upper() for name in ("upos", "uas", "clas", "mlas", "blex")}
OFFICIAL |= {"las_universal": "LAS"}
ALIGN = AttachmentScoring(align=True)


def sentence(tokens, rng):
    """Few values in each column, so that two random sentences often agree."""
    rows, words = [], 0
    for token in tokens:
        forms = [token]
        if rng.random() < 0.25:
            forms = rng.choices(["a", "A", "b", "ab", "a b"], k=rng.randint(2, 3))
            rows.append(f"{words + 1}-{words + len(forms)}\t{token}" + "\t_" * 8)
        for form in forms:
            words += 1
            head = words - 1 if words == 1 or rng.random() < 0.7 else rng.randrange(1, words)
            lemma, tag = rng.choice("_xxy"), rng.choice("NNNNV")
            features = rng.choices(["Case=A|Number=B", "Number=B|Own=1|Case=A", "_"], [4, 4, 1])[0]
            relation = rng.choice(["obj", "obj", "obj:x", "det", "det:y"]) if head else "root"
            rows.append(f"{words}\t{form}\t{lemma}\t{tag}\t_\t{features}\t{head}\t{relation}\t_\t_")
    return "\n".join(rows) + "\n\n"


def retokenised(text, rng):
    tokens = "".join(c + rng.choices(["", " ", "|", "|/"], [2, 0.2, 6, 1])[0] for c in text[:-1])
    return "".join(sentence(s.strip("|").split("|"), rng) for s in (tokens + text[-1]).split("/"))


@pytest.fixture
def files(tmp_path):
    def write(seed):
        rng = random.Random(seed)
        text = "".join(rng.choices("aAb", k=rng.randint(1, 300)))
        for name in ("gold", "predicted"):
            (tmp_path / name).write_text(retokenised(text, rng))
        return tmp_path / "gold", tmp_path / "predicted"

    return write


@pytest.mark.slow
def test_every_metric_equals_udtools_on_random_retokenisations(files):
    seen = set()
    for seed in range(100):
        paths = files(seed)
        official = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in paths))
        ours = score(*paths, {"align": True})
        for name, theirs in OFFICIAL.items():
            assert ours[name] == pytest.approx(100 * official[theirs].f1, abs=1e-9), (seed, name)
        seen |= {name for name in OFFICIAL if 0 < ours[name] < 100}
    assert seen == set(OFFICIAL)


@pytest.mark.parametrize("seed", range(5))
def test_counts_stay_per_gold_sentence_and_the_breakdown_adds_up(files, seed):
    gold, predicted = (list(read_conll(path)) for path in files(seed))
    counts = count_attachments(gold, predicted, ALIGN)
    assert counts["words"].tolist() == list(map(len, gold))
    assert all((part <= whole).all() for part, whole in attachment_fractions(counts).values())
    assert attachment_metrics(counts).items() <= score(*files(seed), {"align": True}).items()
    bins = arc_breakdown(gold, predicted, ALIGN)["label"].values()
    expected = [counts[name].sum() for name in ("las", "words", "las", "words_test")]
    assert list(map(sum, zip(*bins, strict=True))) == expected


def test_with_the_same_words_alignment_changes_no_score():
    tokens = ["a", "b", "-", "c"] * 20
    lines = (f"{n}\t{t}\t_\tX\t_\t_\t{{}}\tobj\t_\t_\n" for n, t in enumerate(tokens, 1))
    template = "".join(lines)
    gold, predicted = (
        list(conll_sentences(template.format(*heads).split("\n"), ""))
        for heads in (range(80), [n - n % 3 for n in range(80)])
    )
    for punctuation in (True, False):
        plain, aligned = (
            attachment_metrics(
                count_attachments(gold, predicted, AttachmentScoring(punctuation, a))
            )
            for a in (False, True)
        )
        assert plain.items() < aligned.items() and 0 < plain["las"] < 100


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        (["ab", "x"], "predicted:1: the text has 'x' where gold has 'bc'"),
        (["ab"], "predicted: 'bc' is missing .*gold:1"),
        (["abc", "d"], "'d' after the gold text has ended"),
    ],
)
def test_another_text_gets_no_score(tmp_path, tokens, message):
    for name, forms in (("gold", ["a", "bc"]), ("predicted", tokens)):
        rows = (f"{n}\t{form}\t_\tX\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, form in enumerate(forms, 1))
        (tmp_path / name).write_text("".join(rows))
    with pytest.raises(InputError, match=message):
        score(tmp_path / "gold", tmp_path / "predicted", {"align": True})

import dataclasses

import pytest

from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.errors import InputError
from parsesweep.stats.scoring.attachment import (
    AttachmentScoring,
    attachment_metrics,
    attachment_scores,
    count_attachments,
)

WORDS = ("the", "dog", "slept", "today", "...")
GOLD = Sentence(
    WORDS, heads=(2, 3, 0, 3, 3), relations=("det", "nsubj", "root", "obl:tmod", "punct")
)
FOUND = Sentence(WORDS, heads=(2, 3, 0, 3, 4), relations=("amod", "nsubj", "root", "obl", "punct"))


def test_subtypes_count_in_las_only_and_clas_is_an_f_score_over_content_words():
    expected = {"uas": 80, "las": 40, "las_universal": 60, "clas": 100 * 6 / 7}
    assert attachment_scores([GOLD], [FOUND]) == pytest.approx(expected)


def test_punctuation_can_be_left_out():
    counts = count_attachments([GOLD], [FOUND], AttachmentScoring(punctuation=False))
    assert attachment_metrics(counts)["uas"] == 100
    assert (counts["length"][0], counts["words"][0]) == (5, 4)


def test_counts_are_summed_before_dividing():
    short = Sentence(("yes",), heads=(0,), relations=("root",))
    assert attachment_scores([GOLD, short], [FOUND, short])["las"] == 50


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([FOUND], "sentence 2 is missing from the predicted"),
        ([FOUND] * 3, "sentence 3 is missing from the gold"),
        ([FOUND, dataclasses.replace(FOUND, words=("a", *WORDS[1:]))], "sentence 2 has 'a' where"),
    ],
)
def test_files_that_differ_get_no_score(predicted, message):
    with pytest.raises(InputError, match=message):
        attachment_scores([GOLD, GOLD], predicted)

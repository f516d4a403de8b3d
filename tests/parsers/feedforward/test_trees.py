import numpy as np
import pytest

from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.errors import InputError
from parsesweep.parsers.feedforward.trees import lift, training_trees
from parsesweep.parsers.graph.settings import Settings
from tests.parsers.feedforward.plain import all_trees, ancestors, has_crossing

CROSSING = (3, 0, 2), "a root b"


def sentence(heads, relations, group=None):
    words = ("w",) * len(heads)
    return Sentence(words, words, None, heads, tuple(relations.split()), group=group, line=3)


def test_lifting_moves_arcs_up_until_none_cross_and_spares_projective_trees():
    for heads in (tree for length in range(1, 6) for tree in all_trees(length)):
        array = np.array((-1, *heads))
        lift(array)
        lifted = tuple(array[1:].tolist())
        assert not has_crossing(lifted)
        assert (lifted != heads) == has_crossing(heads)
        assert all(head in ancestors(heads, word) for word, head in enumerate(lifted, 1))
        assert heads.count(0) > 1 or lifted.count(0) == 1


def test_lifted_and_skipped_trees_are_counted_per_group():
    sentences = [sentence(*CROSSING, group) for group in ("female", "male", "male", None)]
    sentences.append(sentence((0,), "root", "female"))
    trees, tally = training_trees(sentences, Settings())
    assert [tree.heads for tree in trees] == [(2, 0, 2)] * 4 + [(0,)]
    assert tally == {
        f"non-projective training {unit} lifted{group}": count
        for unit in ("trees", "arcs")
        for group, count in {" (female)": 1, " (male)": 2, "": 1}.items()
    }
    trees, tally = training_trees(sentences, Settings(nonprojective="skip"))
    assert trees == sentences[-1:]
    assert tally["non-projective training trees left out (male)"] == 2 and tally.total() == 4


def test_further_roots_hang_from_the_largest_and_lose_the_root_relation():
    forest = sentence((0, 3, 0, 0), "root a root punct")
    (tree,), tally = training_trees([forest], Settings())
    assert (tree.heads, tree.relations) == ((3, 3, 0, 3), ("dep", "a", "root", "punct"))
    assert tally == {"training trees with several roots: joined under one": 1}
    assert training_trees([forest], Settings(single_root=False)) == ([forest], {})


def test_root_never_labels_an_arc_between_words():
    (tree,), tally = training_trees([sentence((0, 1), "root root")], Settings())
    assert tree.relations == ("root", "dep") and tally.total() == 1


@pytest.mark.parametrize("heads", [(2, 1), (0, 2), (0, 3), (0, -1)])
def test_heads_that_form_no_tree_are_an_input_error(heads):
    with pytest.raises(InputError, match=r"3: .*no tree"):
        training_trees([sentence(heads, "a b")], Settings())


@pytest.mark.parametrize("sentences", [[], [Sentence(("w",))], [sentence(*CROSSING)]])
def test_having_nothing_to_train_on_is_an_input_error(sentences):
    with pytest.raises(InputError, match="tree"):
        training_trees(sentences, Settings(nonprojective="skip"))

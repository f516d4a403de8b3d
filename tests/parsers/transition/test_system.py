import pytest

from parsesweep.datasets.projectivity import is_projective
from parsesweep.datasets.readers.conll import read_conll
from parsesweep.datasets.sentence import Sentence
from parsesweep.parsers.feedforward.trees import training_trees
from parsesweep.parsers.feedforward.vocabulary import Vocabulary
from parsesweep.parsers.transition.settings import Settings
from parsesweep.parsers.transition.system import oracle
from tests.parsers.feedforward.plain import projective_trees
from tests.parsers.transition.plain import Configuration


def assert_oracle_rebuilds(trees):
    vocabulary = Vocabulary.of(trees, Settings())
    tokens, gold = vocabulary.tokens(trees, "upos"), vocabulary.arcs(trees)
    actions = iter(oracle(tokens, gold, len(vocabulary.relations))[1].tolist())
    for tree in trees:
        configuration = Configuration(tree, vocabulary)
        while not configuration.done():
            configuration.apply(next(actions))
        assert configuration.tree() == (tree.heads, tree.relations)
    assert next(actions, None) is None


def sentence(heads):
    names = tuple(map(str, range(len(heads))))
    return Sentence(names, names, heads=heads, relations=names)


def test_the_oracle_rebuilds_every_projective_tree_of_up_to_five_words():
    trees = [heads for n in range(1, 6) for heads in projective_trees(n, single_root=False)]
    assert len(trees) == 1 + 3 + 12 + 55 + 273
    assert_oracle_rebuilds([sentence(heads) for heads in trees])


def test_the_oracle_refuses_a_non_projective_tree():
    with pytest.raises(ValueError, match="projective"):
        assert_oracle_rebuilds([sentence((3, 0, 2))])


@pytest.mark.parametrize("folder", ["sl_rog/ROG-SST", "pcm_nsc/not-to-release"])
def test_the_oracle_rebuilds_every_projective_and_every_lifted_tree_of_a_treebank(shared, folder):
    files = sorted((shared / "treebanks" / folder).glob("*.conllu"))
    gold = [tree for file in files for tree in read_conll(file)]
    projective = [tree for tree in gold if is_projective(tree.heads)]
    assert 5000 < len(projective) < len(gold)
    trees, tally = training_trees(gold, Settings(single_root=False))
    assert tally["non-projective training trees lifted"] == len(gold) - len(projective)
    assert [t.heads for t, g in zip(trees, gold, strict=True) if t.heads == g.heads] == [
        tree.heads for tree in projective
    ]
    assert_oracle_rebuilds(trees)

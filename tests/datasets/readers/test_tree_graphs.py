"""TIGER-XML, NEGRA export, loose punctuation and crossing branches."""

import random
from collections import Counter

import pytest

from parsesweep.datasets.readers.trees import format_tree, read_trees, trees_from_lines
from parsesweep.datasets.tree_settings import TreeSettings
from parsesweep.infra.errors import InputError

NEGRA = """%% a comment
#FORMAT 3
#BOT ORIGIN
7 somewhere
#EOT ORIGIN
#BOS s1 0 0 7
Darüber\t\tPROAV\t--\tMO\t500
muß\tVMFIN\t--\tHD\t501\tOC\t500 %% a secondary edge
"\t$(\t--\t--\t0
man   PIS  --  SB  501
reden\tVVINF\t--\tHD\t500
.\t$.\t--\t--\t0
#500\tVP\t--\tOC\t501
#501\tS\t--\t--\t0
#EOS s1"""
TIGER = """<?xml version="1.0" encoding="ISO-8859-1"?>
<corpus><body><subcorpus name="7">
<s id="s1"><graph root="v"><terminals>
<t id="1" word="Darüber" pos="PROAV"/>
<t id="2" word="muß" pos="VMFIN"><secedge label="OC" idref="500"/></t>
<t id="3" word="&quot;" pos="$("/>
<t id="4" word="man" pos="PIS"/>
<t id="5" word="reden" pos="VVINF"/>
<t id="6" word="." pos="$."/>
</terminals><nonterminals>
<nt id="500" cat="VP"><edge label="HD" idref="5"/><edge label="MO" idref="1"/></nt>
<nt id="501" cat="S"><edge label="HD" idref="2"/><edge label="SB" idref="4"/>
<edge label="OC" idref="500"/></nt>
<nt id="v" cat="VROOT"><edge label="--" idref="501"/><edge label="--" idref="3"/></nt>
</nonterminals></graph></s>
</subcorpus></body></corpus>"""
MIDDLE = '(VMFIN-HD muß) ($-LRB- ") (PIS-SB man)'
RAISED = f"(ROOT (S (PROAV-MO Darüber) {MIDDLE} (VP-OC (VVINF-HD reden))) ($. .))"
SPLIT = f"(ROOT (S (VP*-OC (PROAV-MO Darüber)) {MIDDLE} (VP*-OC (VVINF-HD reden))) ($. .))"


def read(text, tally=None, **settings):
    return list(trees_from_lines(text.split("\n"), TreeSettings(**settings), tally, file="f"))


def cleaned(text, tally=None, **settings):
    (sentence,) = read(text, tally, **settings)
    return format_tree(sentence)


@pytest.mark.parametrize("text", [NEGRA, TIGER], ids=["negra", "tiger"])
class TestBothFormats:
    def test_raising_keeps_the_label_on_the_heads_side(self, text):
        tally = Counter()
        (sentence,) = read(text, tally)
        assert format_tree(sentence) == RAISED
        assert sentence.attributes == {"sent_id": "s1", "document": "7", "file": "f"}
        assert tally["trees with crossing branches"] == tally["secondary edges ignored"] == 1
        assert tally["tokens outside every phrase"] == 2
        assert tally["loose tokens attached to a phrase"] == 1

    def test_splitting_marks_every_part(self, text):
        assert cleaned(text, crossing_branches="split") == SPLIT

    def test_unattached_punctuation_breaks_the_phrase_around_it(self, text):
        assert cleaned(text, attach_punctuation=False, tags_carry_functions=False) == (
            '(ROOT (S (PROAV Darüber) (VMFIN muß)) ($-LRB- ") (PIS man) (VP-OC (VVINF reden))'
            " ($. .))"
        )

    def test_edge_labels_are_joined_with_the_separator(self, text):
        assert "(VP:OC (VVINF:HD reden))" in cleaned(text, function_separator=":")

    def test_damage_gives_trees_or_an_input_error(self, text):
        rng = random.Random(1)
        for _ in range(600):
            lines = text.split("\n")
            for _ in range(rng.randint(1, 2)):
                index = rng.randrange(len(lines))
                line, cut = lines[index], rng.randrange(len(lines[index]) + 1)
                one, other = rng.sample(["500", "501", "0", "1", "5", '"v"', "\t"], 2)
                lines[index] = rng.choice(
                    ["", rng.choice(lines), line[:cut] + line[cut + 1 :], line.replace(one, other)]
                )
            try:
                sentences = read("\n".join(lines), crossing_branches=rng.choice(["raise", "split"]))
            except InputError:
                continue
            assert all(s.brackets[0] == ("ROOT", 0, len(s)) for s in sentences)


def test_the_declared_encoding_is_used(tmp_path):
    (tmp_path / "f.xml").write_bytes(b"\n" + TIGER.encode("latin-1"))
    (sentence,) = read_trees(tmp_path / "f.xml")
    assert (format_tree(sentence), sentence.line) == (RAISED, 4)


def test_a_nonterminal_without_edges_is_removed_and_counted():
    tally = Counter()
    assert cleaned(TIGER.replace("</nonterm", '<nt id="e" cat="NP"/></nonterm'), tally) == RAISED
    assert tally["phrases removed: no words left"] == 1


def test_a_terminal_as_root_is_read_and_counted():
    tally = Counter()
    text = '<corpus><s><graph root="1"><t id="1" word="Ja" pos="ITJ"/></graph></s></corpus>'
    assert cleaned(text, tally) == "(ROOT (ITJ Ja))"
    assert tally["trees with a token as their root"] == 1


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY e SYSTEM "{}">]', '[<!ENTITY a "x"><!ENTITY e "&a;&a;">]', 'SYSTEM "{}"'],
)
def test_entities_are_refused(doctype, tmp_path):
    (tmp_path / "outside").write_text("x")
    declaration = f"<!DOCTYPE corpus {doctype.format(tmp_path / 'outside')}><corpus>"
    with pytest.raises(InputError, match=r"f:2: .*refused"):
        read(TIGER.replace("<corpus>", declaration).replace("muß", "&e;"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TIGER.replace('idref="5"', 'idref="9"'), "f:3: .*'9'"),
        (TIGER.replace('idref="5"', 'idref="4"'), "f:3: .*two parents"),
        (TIGER.replace('t id="6"', 't id="5"'), "f:9: two nodes"),
        (TIGER.replace(' pos="PIS"', ""), "f:7: .*'pos'"),
        (TIGER.replace("</corpus>", ""), "not well-formed"),
        ('<?xml version="1.0"?><html/>', "no <s>"),
        (NEGRA.replace("S\t--\t--\t0", "S\t--\t--\t500"), "f:6: .*cycle"),
        (NEGRA.replace("#EOS s1", ""), "f:6: .*#EOS"),
        (NEGRA.replace("man   PIS", "man"), "f:10: .*4 columns"),
    ],
    ids=range(9),
)
def test_errors_give_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_deep_graph_needs_no_recursion():
    rows = [f"#{n}\tS\t--\tHD\t{n + 1 if n < 5499 else 0}" for n in range(500, 5500)]
    (sentence,) = read("\n".join(["#BOS 1", "a\tN\t--\tHD\t500", *rows, "#EOS 1"]))
    assert len(sentence.brackets) == 5001


def test_random_graphs_resolve_as_their_yields_demand():
    """Splitting gives each run of a yield; raising gives one bracket inside each yield."""
    rng = random.Random(1)
    for _ in range(300):
        parent = {500 + n: rng.choice([0, *range(500, 500 + n)]) for n in range(rng.randint(1, 6))}
        above = [rng.choice(list(parent)) for _ in range(rng.randint(1, 9))]
        yields = {}
        for position, node in enumerate(above):
            while node:
                yields.setdefault(f"P{node}", set()).add(position)
                node = parent[node]
        rows = [f"w\tT\t--\t--\t{node}" for node in above]
        rows += [f"#{node}\tP{node}\t--\t--\t{up}" for node, up in parent.items()]
        text = "\n".join(["#BOS 1", *rows, "#EOS 1"])

        split = read(text, crossing_branches="split")[0].brackets[1:]
        raised = read(text)[0].brackets[1:]
        assert sorted(b.label for b in raised) == sorted(yields)
        assert all(set(range(b.start, b.end)) <= yields[b.label] for b in raised)
        for label, covered in yields.items():
            starts = sorted(p for p in covered if p - 1 not in covered)
            ends = sorted(p + 1 for p in covered if p + 1 not in covered)
            name = label + "*" * (len(starts) > 1)
            runs = [(name, *run) for run in zip(starts, ends, strict=True)]
            assert [b for b in split if b.label == name] == runs
            assert len(runs) > 1 or runs[0] in raised


def test_an_outside_export_file_with_lemmas_is_read(shared):
    path = shared / "cases" / "negra" / "alpinosample.export"
    rows = [line.split("\t") for line in path.read_text().splitlines() if "\t" in line][1:]
    sentences = list(read_trees(path, TreeSettings(tags_carry_functions=False)))
    tokens = [pair for s in sentences for pair in zip(s.words, s.tags, strict=True)]
    assert tokens == [(row[0], row[2]) for row in rows if row[0][0] != "#"]
    assert sum(len(s.brackets) - 1 for s in sentences) == sum(row[0][0] == "#" for row in rows)

"""The matcher against brute force. Each random clause is drawn as text and as a function, so the
reference shares neither the parser nor its clauses."""

import itertools
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsesweep.datasets.readers.words import Words
from parsesweep.datasets.sentence import Sentence
from parsesweep.infra.errors import InputError
from parsesweep.stats.scoring.patterns import joins, matching
from parsesweep.stats.scoring.patterns.language import parse_pattern
from parsesweep.stats.scoring.patterns.matching import Matcher

VALUES = {
    "form": ["a", "ab", "é", "_"],
    "lemma": ["a", "b"],
    "upos": ["NOUN", "VERB"],
    "xpos": ["NOUN", "n"],
    "Case": ["Nom", "Acc"],
    "Number__psor": ["Sing", "Plur"],
}
LABELS = {
    "obj": {"1": "obj"},
    "acl": {"1": "acl"},
    "acl:relcl": {"1": "acl", "2": "relcl"},
    "obj:x@y": {"1": "obj", "2": "x", "deep": "y"},
    "<subj>": {"1": "<subj>"},
}
PARTS = {"1": ["obj", "acl"], "2": ["relcl", "x"], "deep": ["y"]}
REGEXES = {'re"a.*"': "a.*", r're"\(N\|V\).+"': "[NV].+", "/a|n.*/i": "[aA]|[nN].*", 're"."': "."}


def random_tree(rng):
    """The anchor, then the words; several may be roots."""
    size = rng.randint(1, 6)
    tree = [{"form": "__0__"}] + [{} for _ in range(size)]
    placed = [0]
    for place in rng.sample(range(1, size + 1), size):
        own = {f: rng.choice(v) for f, v in VALUES.items() if f == "form" or rng.random() < 0.8}
        tree[place] = own | {"head": rng.choice(placed), "label": rng.choice(list(LABELS))}
        placed.append(place)
    return tree


def matcher_of(trees):
    rows = [word for tree in trees for word in tree[1:]]
    words = Words.of(
        Sentence(
            tuple(word["form"] for word in tree[1:]),
            heads=tuple(word["head"] for word in tree[1:]),
            relations=tuple(word["label"] for word in tree[1:]),
        )
        for tree in trees
    )
    words.tags, words.lemmas, xpos = (
        [word.get(column, "_") for word in rows] for column in ("upos", "lemma", "xpos")
    )
    names = {"Case": "Case", "Number__psor": "Number[psor]"}
    words.features = [
        "|".join(f"{names[f]}={word[f]}" for f in names if f in word) or "_" for word in rows
    ]
    return Matcher(words, xpos)


def random_values(rng, values):
    if rng.random() < 0.25:
        text = rng.choice(list(REGEXES))
        return text, lambda value: bool(re.fullmatch(REGEXES[text], value))
    some = rng.sample(values, rng.randint(1, min(2, len(values))))
    return "|".join(rng.choice([v, f'"{v}"']) for v in some), lambda value: value in some


def random_constraint(rng, values, prefix=""):
    name = rng.choice(list(values))
    text, listed = random_values(rng, values[name])
    return rng.choice(
        [
            (f"{prefix}{name}={text}", lambda own: name in own and listed(own[name])),
            (f"{prefix}{name} <> {text}", lambda own: name in own and not listed(own[name])),
            (f"{prefix}{name}" + "=*" * (values is PARTS), lambda own: name in own),
            (f"!{prefix}{name}", lambda own: name not in own),
        ]
    )


def random_structure(rng, values, least):
    parts = [random_constraint(rng, values) for _ in range(rng.randint(least, 2))]
    return ", ".join(text for text, _ in parts), lambda own: all(f(own) for _, f in parts)


def random_arrow(rng):
    """Its function takes the dependent."""
    text, listed = random_values(rng, list(LABELS))
    parts, fits = random_structure(rng, PARTS, 1)
    arrow, holds = rng.choice(
        [
            ("->", lambda label: True),
            ("->", lambda label: True),
            (f"-[{text}]->", listed),
            (f"-[^{text}]->", lambda label: not listed(label)),
            (f"-[{parts}]->", lambda label: fits(LABELS[label])),
        ]
    )
    return arrow, lambda word: "label" in word and holds(word["label"])


def random_clause(rng, names):
    """Its text, its function of a tree and a match, and the dependent that it names."""
    a, b = rng.sample(names, 2) if len(names) > 1 and rng.random() < 0.95 else names[:1] * 2
    arrow, labelled = random_arrow(rng)
    options = [random_structure(rng, VALUES, 0) for _ in range(rng.randint(1, 2))]
    node = f"{a} " + "|".join(f"[{text}]" for text, _ in options)
    dotted, fits = random_constraint(rng, VALUES, f"{a}.")
    f, g = rng.choice([("upos", "xpos"), ("form", "lemma"), ("Case", "Case"), ("form", "form")])

    def values(t, m):
        return {t[m[a]].get(f), t[m[b]].get(g)}

    def edge(t, m):
        return labelled(t[m[b]]) and t[m[b]]["head"] == m[a]

    def governs(t, m):
        return any(labelled(word) and word["head"] == m[a] for word in t)

    return rng.choice(
        [
            *[(f"{a} {arrow} {b}", edge, b)] * 4,
            (f"e{a}{b}: {a}{arrow}{b}", edge, b),
            (f"* {arrow} {b}", lambda t, m: labelled(t[m[b]]), b),
            (f"{a} {arrow} *", governs, None),
            (node, lambda t, m: any(holds(t[m[a]]) for _, holds in options), None),
            (dotted, lambda t, m: fits(t[m[a]]), None),
            (f"{a}.{f} = {b}.{g}", lambda t, m: len(v := values(t, m)) == 1 and all(v), None),
            (f"{a}.{f} <> {b}.{g}", lambda t, m: len(v := values(t, m)) == 2 and all(v), None),
            (f"{a} < {b}", lambda t, m: m[a] + 1 == m[b], None),
            (f"{a} > {b}", lambda t, m: m[a] - 1 == m[b], None),
            (f"{a} << {b}", lambda t, m: m[a] < m[b], None),
            (f"{a} >> {b}", lambda t, m: m[a] > m[b], None),
        ]
    )


def random_block(rng, keyword, new, old, least):
    clauses = [random_clause(rng, new + old) for _ in range(rng.randint(least, 3))]
    texts = [text for text, _, _ in clauses] + [f"{name} []" for name in new]
    rng.shuffle(texts)
    between = rng.choice(["; ", "\n", "; % a comment }\n", f" }} {keyword} {{ "][: 3 + (not old)])
    return f"{keyword} {{ {between.join(texts)} }}", new, clauses


def extensions(tree, block, match):
    _, names, clauses = block
    unused = [place for place in range(len(tree)) if place not in match.values()]
    for places in itertools.permutations(unused, len(names)):
        longer = match | dict(zip(names, places, strict=True))
        if all(holds(tree, longer) for _, holds, _ in clauses):
            yield longer


def brute_force(tree, pattern, withouts):
    counted = [dependent for _, _, dependent in pattern[2] if dependent] or pattern[1]
    found = {
        match[name]
        for match in extensions(tree, pattern, {})
        if not any(any(extensions(tree, block, match)) for block in withouts)
        for name in counted
    }
    return [place in found for place in range(1, len(tree))]


@settings(max_examples=20)
@given(st.integers(0, 2**32), st.sampled_from([1, 7, 1 << 16]))
def test_the_matcher_equals_brute_force(seed, rows_at_once):
    rng = random.Random(seed)
    trees = [random_tree(rng) for _ in range(6)]
    matcher, telling = matcher_of(trees), 0
    for _ in range(30):
        names = list("ABCD"[: rng.choice([1, 2, 2, 3, 3, 4])])
        pattern = random_block(rng, "pattern", names, [], 0)
        withouts = [
            random_block(rng, "without", list("XY"[: rng.randint(0, 2)]), names, 1)
            for _ in range(rng.choice([0, 1, 1, 2]))
        ]
        text = "\n".join(block[0] for block in rng.sample([pattern, *withouts], 1 + len(withouts)))
        expected = [word for tree in trees for word in brute_force(tree, pattern, withouts)]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(joins, "ROWS_AT_ONCE", rows_at_once)
            assert matcher.words_of(parse_pattern(text)).tolist() == expected, text
        telling += any(expected) and not all(expected)
    assert telling >= 3


def chain(size, form="w"):
    return Sentence((form,) * size, heads=tuple(range(size)), relations=("dep",) * size)


def found(text, *sentences):
    return Matcher(Words.of(sentences)).words_of(parse_pattern(text)).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "pattern { A []; B []; C []; D []; E [] }",
        "pattern { A [] } without { B []; C []; D []; E []; D.form <> E.form }",
        "pattern { " + "".join(f"N{n} []; " for n in range(20)) + "}",
    ],
)
def test_matches_that_explode_are_refused_before_any_is_made(text, monkeypatch):
    monkeypatch.delattr(joins.Join, "extended")
    with pytest.raises(InputError, match=r"too many matches.* limit for 439 words"):
        found(text, chain(5), chain(434))


def test_the_limit_counts_the_partial_matches_of_every_step(monkeypatch):
    """Of 4 words and the anchor: 10 pairs and 10 triples in order."""
    text = "pattern { A []; B []; C []; A << B; B << C }"
    monkeypatch.setattr(matching, "MORE_PER_WORD", 1)
    monkeypatch.setattr(matching, "MAX_PARTIAL_MATCHES", 16)
    assert all(found(text, chain(4)))
    monkeypatch.setattr(matching, "MAX_PARTIAL_MATCHES", 15)
    with pytest.raises(InputError, match="over 19 partial"):
        found(text, chain(4))


def test_a_long_sentence_is_no_obstacle_to_linked_nodes():
    assert sum(found("A -> B; B -> C; C -> D; D -> E; A [form=w]", chain(434))) == 433
    assert all(found("A []; B []; A << B", chain(434)))


def test_a_regular_expression_that_would_backtrack_for_ever_ends():
    sentences = chain(1, "a" * 200), chain(1, "aab")
    assert found(r'N [form=re"\(a*\)*b"]', *sentences) == [False, True]
    assert found("N [form=/(a|a)+b/]", *sentences) == [False, True]


def test_decomposed_letters_match_on_either_side():
    sentences = chain(1, "\u010d"), chain(1, "c\u030c"), chain(1, "c")
    for letter in ("\u010d", "c\u030c"):
        assert found(f'N [form="{letter}"]', *sentences) == [True, True, False]


def test_columns_that_were_not_read_are_absent():
    assert found("N [!upos, !xpos, !lemma, !Case]", chain(2)) == [True, True]
    assert found("N [upos<>NOUN]|[lemma]", chain(2)) == [False, False]
    assert found("A -> B; A [upos=X] without { B << C; C [] }") == []


def test_what_no_word_has_is_named():
    word = {"form": "a", "upos": "NOUN", "head": 0, "label": "acl"}
    text = "H -[acl|acl:relcl]-> N; N [upos=NOUN|NUON, form=a|b] without { N [Tense=Past] }"
    unseen = matcher_of([[{}, word]]).never_seen(parse_pattern(text))
    assert unseen == ["acl:relcl", "upos=NUON", 'form="b"', "Tense"]

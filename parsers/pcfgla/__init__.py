"""A PCFG with latent substates, by the method of the Berkeley parser.

Beyond docs/reference/parsers.md, it departs from version 1.7 in these details:

- First grammar. Berkeley: counts with noise. Here: relative frequencies.
- Merging. Berkeley: skips pairs whose loss is exactly 0. Here: ranks all pairs.
- Lexicon during EM. Berkeley: smoothed when words are scored. Here: lexical rules like any other,
  smoothed in the smoothing step and again for parsing.
- Known words lean on. Berkeley: all rare words. Here: their own class, and at the start of a
  sentence their lower-case form.
- Numbers. Berkeley: doubles; weights under 1e-30 become 0. Here: float32, scaled per node; a seen
  rule keeps at least 1e-12.
- Pruning. Berkeley: by Viterbi scores of items, at every level. Here: by posteriors of anchored
  rules, unsplit and at the odd cycles before the last two.
- Projections are weighted by. Berkeley: expected counts under the grammar. Here: expected counts in
  the training trees.
- Unary chains. Berkeley: one or two rules; one fixed middle symbol per pair of ends. Here: one or
  two rules, and every longer run seen in training; the decoder chooses among them.
- Gold tags with a hyphen. Berkeley: cut at it, `-LRB-` too. Here: follow the model's
  `function_labels`; `-LRB-` stays whole.
- Split noise. Berkeley: ±0.5% per child, in rules only. Here: ±10%, in rules and lexicon.
- No tree after pruning. Berkeley: unparsed. Here: pruning is relaxed.
"""

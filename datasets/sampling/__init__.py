"""From a treebank to the sets that models are trained and tested on."""

"""The first-order graph-based parser of Pei et al. (2015)."""

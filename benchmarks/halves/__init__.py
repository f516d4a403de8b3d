"""How well the findings of repeated halves hold their level, on generated and on real data."""

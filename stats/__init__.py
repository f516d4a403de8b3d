"""Numbers from trees: counts per sentence, and what follows from them."""

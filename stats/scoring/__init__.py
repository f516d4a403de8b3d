"""From trees to integer counts per sentence, and the scores made of them."""

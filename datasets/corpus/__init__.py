"""A treebank as a study names it: its files, tables, attributes and groups."""

"""From words to vectors in context: the stack under `biaffine` and `span`."""

"""The inside pass of `decoders.brackets.span_marginals` for a whole batch, on any device."""

import torch
from torch import Tensor
from torch.nn import functional


def log_partitions(scores: Tensor, lengths: Tensor) -> Tensor:
    """[sentences]: the log of the sum of exp(score) over all bracketings, with the whole span.

    `scores` [sentences, words, words] are by first and last word, padded beyond `lengths`. All
    spans of one width are summed at once, so a batch takes as many steps as it has words.
    """
    optional = functional.softplus(scores)
    # Log weights [sentences, spans, narrower widths]. `as_child` has those of the spans that begin
    # where this one does, narrowest first; `either` those that end with it, widest first.
    as_child = either = optional.diagonal(0, 1, 2)[..., None]
    wholes = [scores[:, 0, 0]]
    for width in range(1, scores.shape[1]):
        as_child, either = as_child[:, :-1], either[:, 1:]
        several = (as_child + either).logsumexp(-1)
        bracketed = several + scores.diagonal(width, 1, 2)
        as_child = torch.cat([as_child, bracketed[..., None]], -1)
        either = torch.cat([(several + optional.diagonal(width, 1, 2))[..., None], either], -1)
        wholes.append(bracketed[:, 0])
    return torch.stack(wholes, 1).gather(1, lengths[:, None] - 1)[:, 0]

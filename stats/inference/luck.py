"""The models of repeated halves as one table, with each model's luck told from each text's ease."""

import functools

import numpy as np

from .runs import Floats, ratio

HALVES = (1, 2)


class Models:
    """One column of counts. A model is a training set, a repeat and a half."""

    def __init__(self, part: Floats, whole: Floats) -> None:
        """The counts are (training sets, repeats, halves, texts)."""
        self.luck = np.array(list(map(_luck, part, whole)))
        """(training sets, repeats, halves): a model's score less the mean of its set's models."""
        self._by_half = part - self.luck[..., None] * whole / 100, whole
        self.part = self._by_half[0].sum(axis=2)
        """(training sets, repeats, texts), without the models' luck."""
        self.whole = whole.sum(axis=2)

    @functools.cached_property
    def means(self) -> tuple[Floats, Floats]:
        """`part` and `whole` as (training sets, texts)."""
        return self.part.mean(axis=1), self.whole.mean(axis=1)

    def likeness(self) -> Floats:
        """Per training set: the variance of a text's score that comes from who trained the model.

        On one text the two halves' models differ by their authors and by noise. Their mean differs
        from repeat to repeat by noise alone. It takes two repeats, and texts that both halves test.
        """
        part, whole = self._by_half
        shared = (whole > 0).all(axis=(1, 2))
        residuals = 100 * part - ratio(*self.means)[:, None, None] * whole
        between_halves = ((residuals[:, :, 0] - residuals[:, :, 1]) ** 2).mean(axis=1)
        excess = ((between_halves - residuals.sum(axis=2).var(axis=1, ddof=1)) * shared).sum(axis=1)
        return np.asarray(excess / np.maximum(1, (self.means[1] ** 2 * shared).sum(axis=1)))


def _luck(part: Floats, whole: Floats) -> Floats:
    """Weighted least squares of score = model + text, for counts of (repeats, halves, texts).

    Halves that have no text in common cannot be compared in that way, and keep their raw scores.
    """
    part, whole = part.reshape(-1, part.shape[-1]), whole.reshape(-1, part.shape[-1])
    shares = whole / np.maximum(1e-9, whole.sum(axis=0))
    matrix = np.diag(whole.sum(axis=1)) - shares @ whole.T
    excess = 100 * (part - shares * part.sum(axis=0)).sum(axis=1)
    raw = ratio(part.sum(axis=1), whole.sum(axis=1))
    floor = 1e-9 * whole.sum()
    sizes, directions = np.linalg.eigh(matrix)
    fitted = directions.T @ excess / np.maximum(sizes, floor or 1)
    luck = directions @ np.where(sizes > floor, fitted, directions.T @ raw)
    return np.asarray(luck - luck.mean()).reshape(-1, len(HALVES))

"""What each metric is called wherever people read it. Files and settings use its name."""

from collections.abc import Sequence

from ...infra.settings import suggestion

TITLES = {
    "uas": "UAS",
    "las_universal": "LAS",
    "las": "LAS with subtypes",
    "clas": "CLAS",
    "mlas": "MLAS",
    "blex": "BLEX",
    "upos": "UPOS",
    "f1": "F1",
    "words_f1": "words F1",
    "tokens_f1": "tokens F1",
    "sentences_f1": "sentences F1",
    "well_formed": "well-formed",
}


def metric_title(metric: str) -> str:
    """`las_universal` is plain LAS, since papers on UD ignore the subtypes of relations."""
    return TITLES.get(metric, metric.replace("_", " "))


def metric_suggestion(written: str, known: Sequence[str]) -> str:
    """Whoever writes `LAS` means the metric that is printed so, and not `las`."""
    titled = [name for name in known if metric_title(name).lower() == written.lower()]
    return suggestion(titled[0] if titled else written.lower(), known)

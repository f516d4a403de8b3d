"""Whether gold tags go into a score."""

from .trial import Evaluation, OwnTrial, Trial


def reads_gold_tags(trial: Trial, evaluation: Evaluation) -> bool:
    """Whether the parser is given the test set's own tags, whatever it then does with them."""
    if "tags" in evaluation.axes:
        return bool(evaluation.axes["tags"] == "gold")
    if isinstance(trial, OwnTrial):
        return bool(trial.training["definition"].get("input") != "text")
    architecture = trial.architecture
    settings = architecture.settings(**trial.training["settings"])
    return architecture.capabilities.gold_tags(settings) is not None

"""The constructions of a report: ours for UD, a study's own, and those added afterwards."""

from collections.abc import Mapping, Sequence

from ...infra.errors import InputError
from ...infra.settings import setting_error
from ...stats.scoring.patterns.language import Pattern, parse_pattern
from ...stats.scoring.patterns.shipped import UD_CONSTRUCTIONS
from ...stats.scoring.slices.arcs import Slicing
from .terms import Terms

MOST_CONSTRUCTIONS = 200


def slicing_of(terms: Terms, added: Mapping[str, str] | None = None) -> Slicing:
    """A user's construction takes the place of ours with the same name."""
    if taken := sorted(terms.constructions.keys() & (added or {}).keys()):
        cause = f"the study has a construction '{taken[0]}' already"
        raise InputError(cause, "Choose another name.", "--construction")
    own = own_patterns({**terms.constructions, **(added or {})})
    shipped = {name: parse_pattern(text) for name, text in UD_CONSTRUCTIONS.items()}
    return Slicing(shipped | own, subtypes="las" in terms.metric)


def own_patterns(constructions: Mapping[str, str]) -> dict[str, Pattern]:
    """The name of one of ours may stand for its pattern."""
    if len(constructions) > MOST_CONSTRUCTIONS:
        cause = f"there are {len(constructions):,}, and at most {MOST_CONSTRUCTIONS} can be tested"
        raise setting_error("constructions", cause, "Each costs the others power, so name few.")
    patterns = {}
    for name, text in constructions.items():
        if not name.strip():
            raise setting_error("constructions", "one has no name", "Give it one.")
        try:
            patterns[name] = parse_pattern(UD_CONSTRUCTIONS.get(text.strip(), text))
        except InputError as error:
            raise setting_error(f"constructions.{name}", error.cause, error.remedy) from None
    return patterns


def named_patterns(flags: Sequence[str]) -> dict[str, str]:
    """From the command line's `NAME=PATTERN`."""
    found: dict[str, str] = {}
    for flag in flags:
        name, _, text = (part.strip() for part in flag.partition("="))
        if not name or not text or name in found or set(name) & set("{}[]"):
            remedy = "Give each its own name, as in 'relative=pattern { N -[acl:relcl]-> V }'."
            raise InputError(f"'{flag}' is no new NAME=PATTERN", remedy, "--construction")
        found[name] = text
    return found

"""The designs that a study can name."""

from .design import Design
from .halves import HalvesDesign
from .split import SplitDesign

DESIGNS: dict[str, Design] = {design.name: design for design in (SplitDesign(), HalvesDesign())}

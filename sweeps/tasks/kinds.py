"""The task of each kind of tree."""

from ...datasets.sentence import TreeKind
from .constituency import CONSTITUENCY
from .dependency import DEPENDENCY
from .task import Task

TASKS: dict[TreeKind, Task] = {"dependency": DEPENDENCY, "constituency": CONSTITUENCY}

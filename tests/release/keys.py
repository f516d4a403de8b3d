"""The keys that a built-in study plans. Run as a script, it prints them; see README.md."""

import hashlib
import json
import sys

from parsesweep.sweeps.study.file import load_study
from parsesweep.sweeps.study.planner import make_plan


def digest_of_keys(plan):
    keys = sorted((t.key, sorted(e.key for e in t.evaluations)) for t in plan.trials)
    return len(keys), hashlib.sha256(json.dumps(keys).encode()).hexdigest()[:20]


def planned(study, *overrides):
    return digest_of_keys(make_plan(load_study(study, overrides)))


if __name__ == "__main__":
    print(planned(*sys.argv[1:]))

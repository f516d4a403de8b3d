"""The keys that a built-in study plans. Run as a script, it prints them; see README.md."""

import hashlib
import json
import sys

# The released paths, so that this runs with either version.
from parsesweep.sweeps.planner import make_plan
from parsesweep.sweeps.study import load_study


def digest_of_keys(plan):
    keys = sorted((t.key, sorted(e.key for e in t.evaluations)) for t in plan.trials)
    return len(keys), hashlib.sha256(json.dumps(keys).encode()).hexdigest()[:20]


def planned(study, *overrides):
    return digest_of_keys(make_plan(load_study(study, overrides)))


if __name__ == "__main__":
    print(planned(*sys.argv[1:]))

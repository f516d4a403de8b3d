"""What the checks on real clusters share. They need Linux and root, and are no part of CI.

Each runs in namespaces of its own, with no route out. When it ends, so does all that it started.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 1800
_INSIDE = "IN_PARSESWEEP_SANDBOX"

STUDY = """name = "check"
[treebanks.toy]
generated = { sentences = 800, authors = 40 }
[grid]
train_on = "female"
architecture = "transition"
seed = [1, 2, 3, 4, 5, 6]
[parsers.transition]
word_dim = 8
tag_dim = 8
hidden_dim = 16
epochs = 20
learning_rate = 0.02
[resources]
checkpoint_seconds = 0
"""


def enter(module):
    """Returns the folder given as the argument, in the first process of new namespaces."""
    if len(sys.argv) != 2 or Path(sys.argv[1]).resolve().is_relative_to("/tmp"):
        sys.exit(f"Usage: python -m {module} NEW_FOLDER, outside /tmp")
    folder = Path(sys.argv[1]).resolve()
    if _INSIDE not in os.environ:
        folder.mkdir(parents=True)
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        variables = {_INSIDE: "1", "PATH": path, "PYTHONPATH": str(ROOT), "HOME": str(folder)}
        alone = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--mount-proc"]
        command = [*alone, "--kill-child", sys.executable, "-u", "-m", module, str(folder)]
        os.execvpe("unshare", command, variables | {"LANG": "C.UTF-8"})
    shell("ip link set lo up && hostname localhost")
    (folder / "study.toml").write_text(STUDY)
    os.chdir(folder)
    return folder


def shell(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout.strip()


def start(command, log):
    with open(log, "w") as output:
        return subprocess.Popen(
            command, shell=True, stdout=output, stderr=subprocess.STDOUT, start_new_session=True
        )


def until(what, condition, alive=lambda: True):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline and (alive() or condition()), f"never: {what}"
        time.sleep(0.5)
    print(time.strftime("%H:%M:%S"), what)


def check_against_an_undisturbed_run(out, folder, must_resume=True):
    """Every count of every sentence, against the same trials trained one by one without Ray."""
    import parsesweep
    from parsesweep.infra.store.contents import Store
    from parsesweep.sweeps.execution.one_trial import run_trial
    from parsesweep.sweeps.study.file import load_study
    from parsesweep.sweeps.study.planner import make_plan

    calm = Store(folder / "undisturbed")
    with calm.driving():
        plan = make_plan(load_study(folder / "study.toml"), calm.put_data)
        plan.save(calm)
    for trial in plan.trials:
        run_trial(trial, calm, lambda step, metrics: None)
    verdict = parsesweep.diff(calm.location, out).verdict
    resumed = sum(Store(out).trial(trial.key).record()["resumed"] for trial in plan.trials)
    print(json.dumps({"trials": len(plan.trials), "resumed": resumed, "verdict": verdict}))
    assert verdict == "identical" and (resumed or not must_resume)

"""A Ray head that takes jobs and contacts nobody."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError
from ..quiet import forbid_outside_contact
from ..serving import LOOPBACK, check_port, serve
from . import patience
from .machine import memory_for_trials, usable_cpus
from .session import stand_in_home

_RAY = (sys.executable, "-m", patience.__name__)
_RAYS_PORTS = range(10_001, 20_000)


def serve_head(
    port: int,
    jobs_port: int,
    cpus: int | None,
    listen: str | None,
    variables: Mapping[str, str],
) -> int:
    """Until Ctrl-C. `listen` is the address that other nodes join; jobs come over loopback only.

    Jobs inherit `variables`, the current folder, and this Python as `python`.
    """
    for flag, number in (("--port", port), ("--jobs-port", jobs_port)):
        if number in _RAYS_PORTS:
            cause = f"Ray keeps the ports {_RAYS_PORTS[0]} to {_RAYS_PORTS[-1]} for itself"
            raise InputError(cause, f"Choose another with {flag}.")
        check_port(number, flag)
    if port == jobs_port:
        raise InputError("--port and --jobs-port are the same", "Choose two different ports.")
    forbid_outside_contact(one_machine=listen is None)
    environment = os.environ | dict(variables)
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    # The token that `ray job submit` will find: the user's own, made now if there is none.
    token = subprocess.run([*_RAY, "get-auth-token", "--generate"], capture_output=True, text=True)
    if token.returncode:
        raise InputError(f"Ray has no token ({token.stderr.strip()})", "Set RAY_AUTH_TOKEN.")
    environment["RAY_AUTH_TOKEN"] = token.stdout
    command = [*_RAY, "start", "--head", "--block"]
    command += [f"--node-ip-address={listen or LOOPBACK}", f"--port={port}"]
    command += [f"--dashboard-host={LOOPBACK}", f"--dashboard-port={jobs_port}"]
    command += ["--dashboard-agent-listen-port=0", "--disable-usage-stats"]
    command += [f"--memory={memory_for_trials()}"]
    command += [f"--num-cpus={usable_cpus() if cpus is None else cpus}"]
    print(
        "A Ray head is starting. End it with Ctrl-C: `ray stop` would end every Ray on this "
        "machine. Once it has started, submit a study with:\n\n"
        f"  ray job submit --address http://{LOOPBACK}:{jobs_port} -- "
        "parsesweep run /PATH/study.toml --out /PATH/results\n",
        flush=True,
    )
    with stand_in_home() as home:
        return serve([*command, f"--temp-dir={home['HOME']}"], environment | home)

"""A Ray job on three hosts with a store on SeaweedFS's S3 server, whose `weed` is on the PATH.

    python -m tests.clusters.hosts NEW_FOLDER

Each host has its own network, processes, home and /tmp. One is cut off while it trains, and the
job must end with an undisturbed run's scores.
"""

import contextlib
import json
import os
import secrets
import socket
from pathlib import Path

import psutil

from parsesweep.infra.cluster import patience
from parsesweep.infra.quiet import forbid_outside_contact
from parsesweep.infra.store.contents import Store
from tests.clusters.sandbox import (
    ROOT,
    check_against_an_undisturbed_run,
    enter,
    shell,
    start,
    until,
)

S3 = "198.18.0.1"
HOSTS = {"head": "198.18.0.2", "steady": "198.18.0.3", "doomed": "198.18.0.4"}
OUT = f"s3://runs/three hosts?endpoint_override={S3}:8333&scheme=http&region=us-east-1"


class Host:
    def __init__(self, name, folder):
        self.name, self.home = name, folder / name
        self.home.mkdir()
        alone = "unshare --net --mount --uts --ipc --pid --mount-proc --kill-child"
        holder = psutil.Process(start(f"exec {alone} sleep infinity", f"{name}.log").pid)
        until(f"{name} exists", lambda: [p for p in holder.children() if p.name() == "sleep"])
        self.first = holder.children()[0].pid
        shell(f"ip link add {name} master lan up type veth peer name eth0 netns {self.first}")
        network = f"ip link set lo up; ip addr add {HOSTS[name]}/24 dev eth0; ip link set eth0 up"
        shell(self.doing(f"sh -ec 'hostname {name}; mount -t tmpfs none /tmp; {network}'"))
        (self.home / "ray_bootstrap_config.yaml").write_text("{}\n")

    def doing(self, command):
        return f"nsenter --all --target {self.first} env -C {self.home} HOME={self.home} {command}"

    def start(self, command, what, ready=None):
        log = Path(f"{self.name}-{what}.log")
        process = start(self.doing(command), log)
        if ready:
            until(f"{log.stem} is up", lambda: ready in log.read_text(), lambda: not process.poll())
        return process

    def runs(self, title, library=""):
        """Whether it has a process of this title, which has loaded this library."""
        own = os.readlink(f"/proc/{self.first}/ns/net")
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                is_here = os.readlink(f"/proc/{process.pid}/ns/net") == own
                is_it = is_here and title in " ".join(process.cmdline())
                if is_it and library in Path(f"/proc/{process.pid}/maps").read_text():
                    return True
        return False


def start_s3(folder):
    import boto3

    key, secret = secrets.token_hex(8), secrets.token_hex(16)
    os.environ.update(AWS_ACCESS_KEY_ID=key, AWS_SECRET_ACCESS_KEY=secret)
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_DEFAULT_REGION="us-east-1")
    user = {"name": "check", "credentials": [{"accessKey": key, "secretKey": secret}]}
    user["actions"] = ["Admin", "Read", "Write", "List"]
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    (folder / "s3").mkdir()
    flags = f"-dir=s3 -ip={S3} -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=30"
    server = start(f"weed server {flags} -s3 -s3.config=s3.json -s3.port.iceberg=0", "s3.log")

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex((S3, 8333)) == 0

    until("S3 is up", answers, lambda: server.poll() is None)
    boto3.client("s3", endpoint_url=f"http://{S3}:8333").create_bucket(Bucket="runs")


def start_job(folder):
    """Returns the job, and the host that is to be cut off."""
    forbid_outside_contact()
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    os.environ.update(PYTHONUNBUFFERED="1")
    names = "".join(f"{address} {name}\n" for name, address in HOSTS.items())
    (folder / "hosts").write_text(f"127.0.0.1 localhost\n{names}")
    shell("mount --bind hosts /etc/hosts")
    shell(f"ip link add lan up type bridge && ip addr add {S3}/24 dev lan")
    start_s3(folder)

    head, steady, doomed = (Host(name, folder) for name in HOSTS)
    started = "Ray runtime started"
    head.start(f"python -m parsesweep head --cpus 0 --listen {HOSTS['head']}", "ray", started)
    for host in (steady, doomed):
        flags = f"--address {HOSTS['head']}:6379 --node-ip-address {HOSTS[host.name]} --num-cpus 1"
        host.start(f"python -m {patience.__name__} start --block {flags}", "ray", started)
    variables = json.dumps({"env_vars": {"PARSESWEEP_STUDY": str(folder / "study.toml")}})
    flags = f"--address http://127.0.0.1:8265 --working-dir {ROOT} --runtime-env-json '{variables}'"
    job = head.start(f"ray job submit {flags} -- python sweeps/full.py --out '{OUT}'", "job")
    return job, doomed


def cut_off_and_finish(job, folder):
    shell("ip link set doomed down")
    until("the job has ended, with one host cut off", lambda: job.poll() is not None)
    log = (folder / "head-job.log").read_text()
    assert job.returncode == 0 and "MLflow is behind" not in log, log


def main():
    folder = enter("tests.clusters.hosts")
    job, doomed = start_job(folder)

    def both_are_midway():
        files = Store(OUT).place.files_below("trials")
        return sum(name.endswith("/checkpoint") for name in files) >= 2 and doomed.runs(
            "ImplicitFunc.train"
        )

    until("both hosts are midway through a trial", both_are_midway, lambda: job.poll() is None)
    cut_off_and_finish(job, folder)
    check_against_an_undisturbed_run(OUT, folder)


if __name__ == "__main__":
    main()

"""`sweep.sbatch` under a real SLURM with three nodes on loopback (Debian's slurm-wlm and munge).

    python -m tests.clusters.slurm NEW_FOLDER

The job is requeued midway, as pre-emption does it; then it is warned of its time limit and
requeues itself. In its third start a node fails, and it must end with an undisturbed run's scores.
It asks for its memory with --mem, and with --gpus for GPUs that are only declared.
"""

import contextlib
import os
import sqlite3
import subprocess
import time

import psutil

from tests.clusters.sandbox import (
    ROOT,
    STUDY,
    check_against_an_undisturbed_run,
    enter,
    shell,
    start,
    until,
)

SETTINGS = """ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=30
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
KillWait=120
MessageTimeout=60
SlurmdTimeout=0
GresTypes=gpu
NodeName=DEFAULT CPUs=1 RealMemory=4000 Gres=gpu:1
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.2 Port=6821
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.3 Port=6822
NodeName=three NodeHostname=localhost NodeAddr=127.0.0.4 Port=6823
PartitionName=all Nodes=one,two,three Default=YES State=UP
"""


def start_slurm(folder):
    shell("ip addr add 127.0.0.2/8 dev lo")  # with 127.0.0.1 alone, SLURM finds no address
    (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder))
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (folder / "gres.conf").write_text("AutoDetect=off\nName=gpu File=/dev/full\n")
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    shell("mkdir state spool-one spool-two spool-three && mungekey --create --keyfile munge.key")
    files = " ".join(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed"))
    start(f"munged --foreground --force --socket={folder}/munge.socket {files}", "munged.log")
    until("munge is up", (folder / "munge.socket").exists)
    daemons = [start("slurmctld -D", "slurmctld.log")]
    for name in ("one", "two", "three"):
        node = f"unshare --mount sh -c 'mount -t tmpfs none /tmp && exec slurmd -D -N {name}'"
        daemons.append(start(node, f"slurmd-{name}.log"))
    until(
        "all nodes are idle",
        lambda: subprocess.getoutput("sinfo -h -t idle -o %D") == "3",
        lambda: all(daemon.poll() is None for daemon in daemons),
    )


def node_of(process):
    """Ray's workers overwrite their environment with their title, so ask their parents too."""
    names = (one.environ().get("SLURMD_NODENAME") for one in (process, *process.parents()))
    return next(filter(None, names), None)


def main():
    folder = enter("tests.clusters.slurm")
    (folder / "study.toml").write_text(STUDY.replace("5, 6]", "5, 6, 7, 8, 9]"))
    start_slurm(folder)
    out = folder / "out"
    sizes = "--nodes=3 --cpus-per-task=1 --mem=4000M --gpus=3 --output=job.log"
    job = shell(
        f"sbatch --parsable {sizes} {ROOT}/infra/deploy/sweep.sbatch study.toml --out {out}"
    )

    def state():
        return shell(f"squeue --noheader --states=all --jobs={job} --format=%T")

    def is_alive():
        return state() in ("PENDING", "RUNNING", "COMPLETING")

    def finished():
        return {path: path.stat().st_mtime_ns for path in out.glob("trials/*/trial.json")}

    def statuses():
        with contextlib.closing(sqlite3.connect(out / "mlflow.db")) as database:
            query = "SELECT status FROM runs WHERE lifecycle_stage = 'active'"
            return [status for (status,) in database.execute(query)]

    kept = {}
    for stop in (f"scontrol requeue {job}", f"scancel --batch --signal=USR1 {job}"):
        until(
            "a trial is finished, and another is midway",
            lambda kept=kept: len(finished()) > len(kept) and any(out.glob("trials/*/checkpoint")),
            is_alive,
        )
        shell(stop)
        until(f"`{stop}` has put the job back", lambda: state() == "PENDING", is_alive)
        assert kept.items() <= finished().items() and len(finished()) < 9
        kept = finished()
        assert "RUNNING" not in statuses()
        assert not [p for p in psutil.process_iter() if p.name() in ("raylet", "gcs_server")]
        shell(f"scontrol update JobId={job} StartTime=now")

    def having(word):
        """The nodes on which a process has this in its command line."""
        nodes = set()
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if word in "".join(process.cmdline()[:1]):
                    nodes.add(node_of(process))
        return nodes

    until("it runs again", lambda: state() == "RUNNING", is_alive)
    first = shell(f"squeue --noheader --jobs={job} --Format=batchhost")
    until("another node than the first trains", lambda: having("Func.train") - {first}, is_alive)
    failed = min(having("Func.train") - {first})
    shell(f"scontrol update NodeName={failed} State=DOWN Reason=check")
    until(f"{failed} has failed", lambda: failed not in having("raylet"), is_alive)
    time.sleep(5)
    assert len(having("raylet")) == 2 and state() == "RUNNING"
    until("the job has completed", lambda: state() == "COMPLETED", is_alive)
    log = (folder / "job.log").read_text()
    assert log.count("Interrupted.") == 2 and "Traceback" not in log, log
    assert kept.items() <= finished().items() and statuses() == ["FINISHED"] * 10
    check_against_an_undisturbed_run(out, folder)


if __name__ == "__main__":
    main()

"""Starting and stopping a private Ray, or joining one that runs."""

import contextlib
import functools
import gc
import logging
import os
import re
import secrets
import site
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from ..errors import InputError, Stopped
from ..processes import end_processes, environment, keeping_signal_handlers, uninterrupted
from ..quiet import forbid_outside_contact
from .machine import memory_for_trials, usable_cpus
from .patience import LONGER_WAITS, agents_on_chosen_ports

_REAL_HOME = "PARSESWEEP_REAL_HOME"
# Ray's sockets lie deep in its folder, and a socket's path may have about 100 characters.
_LONGEST_TEMPORARY_PATH = 16
_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.CRITICAL}
_STARTS = 3
_OBJECT_STORE_BYTES = 2**28  # small, as data goes through the store


def cluster_address(address: str | None) -> str | None:
    """The cluster to join, or None for a local Ray. A Ray job finds its own in RAY_ADDRESS."""
    address = address or os.environ.get("RAY_ADDRESS")
    if address and "://" in address:
        cause = f"a sweep cannot join Ray through a {address.partition('://')[0]}:// address"
        remedy = "Send it to the cluster with `ray job submit`, or give the head's HOST:PORT."
        raise InputError(cause, remedy)
    return None if address in (None, "", "local") else address


@contextlib.contextmanager
def ray_session(address: str | None, cpus: int | None = None) -> Iterator[None]:
    address = cluster_address(address)
    forbid_outside_contact(one_machine=address is None)
    import ray

    if ray.is_initialized():  # the caller's own, which it will stop
        yield
    elif address is None:
        with _local_ray(cpus):
            yield
    else:
        try:
            with keeping_signal_handlers():  # Ray's own would abort on SIGTERM
                ray.init(address, **_QUIET)
        except (ConnectionError, ValueError, RuntimeError) as error:
            cause = f"cannot join the Ray cluster at {address} ({error})"
            raise InputError(cause, "Give the head's HOST:PORT, or none to run locally.") from None
        try:
            yield
        finally:
            with uninterrupted():
                _shut_down()


def _shut_down() -> None:
    """Ray ends the whole process if another thread frees one of its handles meanwhile.

    Tune leaves handles in cycles, which any thread's collection may find, so they go first.
    """
    import ray

    was_enabled = gc.isenabled()
    gc.collect()
    gc.disable()
    try:
        ray.shutdown()
    finally:
        if was_enabled:
            gc.enable()


def restore_home() -> None:
    """For workers and jobs, which inherit the stand-in home folder."""
    if _REAL_HOME in os.environ:
        os.environ["HOME"] = os.environ[_REAL_HOME]


@functools.cache
def _token() -> str:
    """One per process, since Ray remembers the first token that it reads."""
    return os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32)


@contextlib.contextmanager
def stand_in_home() -> Iterator[dict[str, str]]:
    """The variables to start a head with. Their HOME also serves as Ray's temporary folder.

    A head asks the cloud metadata addresses who hosts it, unless a certain file is in HOME. Tune
    takes the same file to mean "on a cluster", so drivers and workers get the real HOME back.
    """
    short = len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY_PATH or os.name != "posix"
    with tempfile.TemporaryDirectory("", "ray", None if short else "/tmp", True) as home:
        (Path(home) / "ray_bootstrap_config.yaml").write_text("{}\n")
        yield {
            "HOME": home,
            _REAL_HOME: str(Path.home()),
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_worker_niceness": "0",
        }


@contextlib.contextmanager
def _local_ray(cpus: int | None) -> Iterator[None]:
    for attempt in range(_STARTS):
        with (
            stand_in_home() as starting,
            environment({"RAY_AUTH_TOKEN": _token()}),
            _leaving_no_ray(),
        ):
            try:
                with agents_on_chosen_ports() if attempt else contextlib.nullcontext():
                    _start(cpus, starting)
            except Exception as error:  # Ray's time-outs have no class of their own
                cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
                continue
            yield
            return
    raise Stopped(
        f"Ray did not start in {_STARTS} tries ({cause}). If the machine is busy, run again when "
        "it is quieter; what is finished is kept."
    )


def _start(cpus: int | None, variables: dict[str, str]) -> None:
    import ray

    start = functools.partial(
        ray.init,
        "local",
        num_cpus=usable_cpus() if cpus is None else cpus,
        object_store_memory=_OBJECT_STORE_BYTES,
        include_dashboard=False,
        **_QUIET,
    )
    variables = LONGER_WAITS | variables | {"RAY_TMPDIR": variables["HOME"]}
    with environment(variables), keeping_signal_handlers():
        try:
            start(_memory=memory_for_trials())
        except (RuntimeError, TypeError) as error:
            if not re.search(r"\b_memory\b", str(error)):
                raise
            start()  # Ray calls that keyword experimental; without it, it makes its own estimate


@contextlib.contextmanager
def _leaving_no_ray() -> Iterator[None]:

    others = set(psutil.Process().children(recursive=True))
    try:
        yield
    finally:
        with uninterrupted():
            started = set(psutil.Process().children(recursive=True)) - others
            try:
                _shut_down()
            finally:
                end_processes(started | set(psutil.Process().children(recursive=True)) - others)

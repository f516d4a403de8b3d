"""One driver per store: a lock of the operating system where there is one, or else a lease.

`filelock` takes the lock. Where there are none, it makes do with a file that outlives a killed
driver, and it knows no buckets; so we probe for locks ourselves, and keep our own leases.
"""

import _thread
import contextlib
import errno
import json
import os
import socket
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from ..errors import InputError
from ..files import is_partial, parse_json
from .places import Folder, Place

LEASE_SECONDS = 180.0
_RENEWALS_PER_LEASE = 6
_LEASES = ".leases"
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


class Taken(InputError):
    def __init__(self, place: Place, detail: str = "") -> None:
        remedy = f"Wait for it to end, or choose another --out. {detail}".strip()
        super().__init__("another parsesweep is writing here", remedy, place.location)


def held(place: Place) -> contextlib.AbstractContextManager[None]:
    return _locked(place) if isinstance(place, Folder) and can_lock(place.path) else _leased(place)


def can_lock(folder: Path) -> bool:
    """False on a file system without locks, as some Lustre and NFS mounts are."""
    if sys.platform == "win32":
        return True
    import fcntl

    there = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    try:
        with tempfile.TemporaryFile(dir=there) as probe:
            fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in _NO_LOCKS
    return True


@contextlib.contextmanager
def _locked(folder: Folder) -> Iterator[None]:
    lock = filelock.FileLock(folder.path / ".lock")
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise Taken(folder) from None
    except OSError as error:
        cause = f"cannot write here ({error.strerror})"
        raise InputError(cause, "Choose another --out.", folder.path) from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def _leased(place: Place) -> Iterator[None]:
    """Each driver writes its own lease and then looks for others, so two never both go on.

    Ages are differences between the file server's own time stamps: no machine's clock counts.
    """
    own = uuid.uuid4().hex
    lease = {"host": socket.gethostname(), "seconds": LEASE_SECONDS} | _slurm_attempt()
    content = json.dumps(lease).encode()
    ended = threading.Event()

    def claim() -> float:
        place.write(f"{_LEASES}/{own}", content)
        leases = place.listing(_LEASES)
        for name in (name for name in leases if name != own and not is_partial(name)):
            other = parse_json(place.read(f"{_LEASES}/{name}")) or {"seconds": -LEASE_SECONDS}
            left = leases[name].modified + other["seconds"] - leases[own].modified
            is_requeued = other.get("job") == lease["job"] and other["restarts"] < lease["restarts"]
            if left > 0 and not is_requeued:
                ending = f"if it has died, its lease ends in {left:.0f} s"
                raise Taken(place, f"It runs on {other['host']}; {ending}.")
            place.remove(f"{_LEASES}/{name}")
        return time.time()

    def renew(renewed: float) -> None:
        """After a sleep or an outage, the lease may have passed to another driver."""
        while not ended.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
            try:
                if time.time() - renewed > LEASE_SECONDS:
                    claim()
                place.write(f"{_LEASES}/{own}", content)
                renewed = time.time()
            except Taken as error:
                print(f"This run's lease ran out. {error}", file=sys.stderr)
                _thread.interrupt_main()
                return
            except (InputError, OSError):
                continue

    renewing = None
    try:
        renewing = threading.Thread(target=renew, args=[claim()], daemon=True)
        renewing.start()
        yield
    finally:
        ended.set()
        if renewing:
            renewing.join()
        with contextlib.suppress(InputError, OSError):  # it runs out by itself
            place.remove(f"{_LEASES}/{own}")


def _slurm_attempt() -> dict[str, Any]:
    """SLURM starts a requeued job only when its earlier processes have ended."""
    job = ":".join(os.environ.get(name, "") for name in ("SLURM_CLUSTER_NAME", "SLURM_JOB_ID"))
    return {"job": job, "restarts": int(os.environ.get("SLURM_RESTART_COUNT") or 0)}

"""This process's environment and signals, and ending the processes that it started."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator, Mapping

import psutil

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextlib.contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def end_processes(processes: set[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=5)


@contextlib.contextmanager
def keeping_signal_handlers() -> Iterator[list[int]]:
    """Undoes what the block does to the signals that end a process, and yields those signals.

    There are none beside the main thread, which alone may set handlers.
    """
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, *_ENDINGS] if is_main else []
    handlers = {number: signal.getsignal(number) for number in numbers}
    try:
        yield numbers
    finally:
        for number, handler in handlers.items():
            if handler is not None:  # None is one that was not set from Python
                signal.signal(number, handler)


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """A second Ctrl-C or SIGTERM must not leave half of Ray running."""
    with keeping_signal_handlers() as numbers:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        yield


@contextlib.contextmanager
def terminable() -> Iterator[None]:
    """SIGTERM and a closed terminal clean up as Ctrl-C does."""
    with keeping_signal_handlers() as numbers:
        for number in numbers:
            # Not under nohup, nor where the caller has its own handler.
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
        yield

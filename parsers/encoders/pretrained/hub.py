"""Downloads from the Hugging Face hub: at one commit, with a time limit, and without telemetry."""

import contextlib
import functools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ....infra.errors import InputError

SILENT_SECONDS = 30.0
"""How long the hub may say nothing. A download that goes on may take any time."""


def snapshot(name: str, patterns: Sequence[str], is_whole: Callable[[Path], bool]) -> Path:
    """The cache's folder for `NAME` or `NAME@COMMIT`, whose own name is the commit.

    A copy in the cache is used as it is, so that a new upload changes no study. If it lacks a
    part, that is fetched from the same commit.
    """
    _forbid_telemetry()
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

    repository, _, revision = name.partition("@")
    fetch = functools.partial(snapshot_download, repository, revision=revision or None)
    try:
        cached = Path(fetch(allow_patterns=[], local_files_only=True))
        fetch = functools.partial(fetch, revision=cached.name)
        # This fails if the cache knows of wanted files that it lacks.
        if is_whole(Path(fetch(allow_patterns=list(patterns), local_files_only=True))):
            return cached
    except HFValidationError:
        cause = f"the encoder '{name}' is neither a folder nor a name on the Hugging Face hub"
        raise InputError(cause, "Check the path.") from None
    except LocalEntryNotFoundError:
        pass
    try:
        with _time_limit():
            return Path(fetch(allow_patterns=list(patterns)))
    except Exception as error:  # the hub's errors and its HTTP library's share no class
        reason = str(error).partition("\n")[0]
        flag = f" --revision {revision}" if revision else ""
        remedy = (
            f"Check the name. Without a network, run `hf download {repository}{flag} --local-dir "
            "FOLDER` on a machine that has one, copy the folder, and give it as `encoder`."
        )
        cause = f"the encoder '{name}' is no folder, and cannot be downloaded ({reason})"
        raise InputError(cause, remedy) from None


def _forbid_telemetry() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # where the caller's program has imported it first


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """The library limits its requests for files, but not those for a model's commit and listing."""
    from huggingface_hub import get_session

    first_asked: dict[str, float] = {}

    def limit(request: Any) -> None:
        if not request.extensions.get("timeout", {}).get("read"):
            now = time.monotonic()
            if now - first_asked.setdefault(str(request.url), now) > SILENT_SECONDS:  # a retry
                raise TimeoutError(f"timed out after {SILENT_SECONDS:g} seconds")
            phases = ("connect", "read", "write", "pool")
            request.extensions["timeout"] = dict.fromkeys(phases, SILENT_SECONDS)

    hooks = get_session().event_hooks["request"]
    hooks.append(limit)
    try:
        yield
    finally:
        hooks.remove(limit)

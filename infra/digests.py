"""Names for content: the same values give the same name on every machine."""

import hashlib
import json
from typing import Any

_HEX_DIGITS = 20


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_HEX_DIGITS]


def digest_json(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True, separators=(",", ":")).encode())

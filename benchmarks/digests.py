"""Digests and seeds that are the same in every process."""

import json
from typing import Any

import xxhash


def digest(*parts: Any) -> str:
    """Of bytes, and of anything that JSON can hold."""
    text = json.dumps(parts, default=xxhash.xxh3_128_hexdigest)
    return xxhash.xxh3_128_hexdigest(text.encode())


def derive_seed(*names: Any) -> int:
    return int(digest(*names), 16) % 2**31

"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

"""Write a command's files whole or not at all."""

import os
import tempfile
from pathlib import Path

from gauss_uq.errors import InvalidFileError
from gauss_uq.files.result_file import writing


def check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    """Fail now, not after the work, if a file can't be written or would replace another."""
    taken = [path.resolve() for path in inputs]
    for path in outputs:
        with writing(path):
            if path.resolve() in taken:
                raise InvalidFileError(f"Can't write {path}: this run needs it for something else.")
            if path.exists() and not path.is_file():
                raise InvalidFileError(f"Can't write {path}: it isn't a plain file.")
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        taken.append(path.resolve())


def write_text(path: Path, text: str) -> None:
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    with writing(path):
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

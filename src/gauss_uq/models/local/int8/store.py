"""Running each model's trial once on a machine, and remembering how it went."""

import hashlib
import json
import logging
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from gauss_uq.models.local.files import ModelFiles
from gauss_uq.models.local.hardware import choose_device, processor_identity
from gauss_uq.models.local.int8.model import GRAPH_FILE, TOKENIZER_FILE
from gauss_uq.settings import Settings, env_name

logger = logging.getLogger(__name__)

OUTCOME_FILE = "outcome.json"
_FORMAT = 4  # raise it with any change to the export or the trial
_TRIAL_SECONDS = 1800


class Outcome(BaseModel):
    """What a trial found. `sizes` shows whether the files are still whole."""

    model: str
    accepted: bool
    finding: str
    window: int = 0
    sizes: dict[str, int] = {}


@dataclass(frozen=True)
class Int8Copy:
    folder: Path
    window: int


def find_int8_copy(files: ModelFiles, settings: Settings) -> Int8Copy | None:
    """The model's int8 copy, if the settings allow it and it passed its trial here."""
    if settings.local_precision != "auto" or choose_device(settings.device) != "cpu":
        return None
    folder = _folder(files)
    try:
        outcome = _remembered(folder) or _try_once(files, folder)
    except (OSError, subprocess.SubprocessError) as error:
        logger.warning("Running %s in fp32: its int8 trial didn't finish (%s).", files.name, error)
        return None
    logger.info("int8 trial of %s: %s", files.name, outcome.finding)
    return Int8Copy(folder, outcome.window) if outcome.accepted else None


def file_sizes(folder: Path) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in (GRAPH_FILE, TOKENIZER_FILE)}


def _folder(files: ModelFiles) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    inputs = [_FORMAT, files.setting, files.revision, processor_identity()]
    inputs += [version("onnxruntime"), version("torch")]
    digest = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]
    return Path(HF_ASSETS_CACHE, "gauss-uq", f"{Path(files.name).name}-{digest}")


def _remembered(folder: Path) -> Outcome | None:
    try:
        outcome = Outcome.model_validate_json((folder / OUTCOME_FILE).read_bytes())
        return outcome if not outcome.accepted or outcome.sizes == file_sizes(folder) else None
    except (OSError, ValidationError):
        return None


def _try_once(files: ModelFiles, folder: Path) -> Outcome:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # One lock for all models, so that two exports never hold their memory at once.
    with FileLock(folder.parent / "trial.lock"):
        if outcome := _remembered(folder):
            return outcome
        logger.warning(
            "Testing whether %s runs right and faster in int8 on this CPU. This happens once, "
            "and takes about a minute; %s=fp32 skips it.",
            files.name,
            env_name("local_precision"),
        )
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        _run_trial(files, folder)
        return Outcome.model_validate_json((folder / OUTCOME_FILE).read_bytes())


def _run_trial(files: ModelFiles, folder: Path) -> None:
    """In a process of its own, which gives back the memory that torch and the export take."""
    command = [sys.executable, "-P", "-m", "gauss_uq.models.local.int8.trial"]
    command += [files.name, files.setting, str(files.folder), str(folder)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as trial:
        if status := trial.wait(_TRIAL_SECONDS):
            raise subprocess.SubprocessError(f"exit status {status}")

"""What this machine offers the local models."""

import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from gauss_uq.errors import ModelError
from gauss_uq.settings import env_name


@cache
def choose_device(wanted: str) -> str:
    """The torch device for the `device` setting."""
    # Importing torch takes seconds, and a CPU build has nothing to tell us.
    if wanted == "cpu" or (wanted == "auto" and version("torch").endswith("+cpu")):
        return "cpu"
    import torch

    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if present:
        present.insert(0, "cuda")
    if torch.backends.mps.is_available():
        present.append("mps")
    if wanted == "auto":
        return present[0] if present else "cpu"
    if wanted not in present:
        raise ModelError(
            f"{env_name('device')} is `{wanted}`, but torch finds only: "
            f"{', '.join([*present, 'cpu'])}."
        )
    return wanted


def processor_identity() -> list[str]:
    """The CPU's model and instruction sets, which decide how int8 arithmetic comes out."""
    try:
        first_core = Path("/proc/cpuinfo").read_text().partition("\n\n")[0].splitlines()
    except OSError:
        return [platform.machine(), platform.processor()]
    wanted = ("model name", "flags", "CPU part", "Features")
    return [platform.machine(), *(line for line in first_core if line.startswith(wanted))]

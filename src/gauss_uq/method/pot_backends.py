"""Keep POT from importing array libraries that the method doesn't use."""

import os


def disable_pot_backends() -> None:
    """Leave POT with NumPy alone, which spares the time and memory of importing torch.

    It holds for the whole process, and only before POT is imported. So the command and the
    workers call it, and the library leaves the choice to the program that imports it.
    """
    for library in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW"):
        os.environ[f"POT_BACKEND_DISABLE_{library}"] = "1"

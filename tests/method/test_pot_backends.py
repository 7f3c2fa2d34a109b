import os
import subprocess
import sys


def test_importing_the_library_leaves_pot_its_torch_backend():
    program = (
        "from gauss_uq import Scorer; import gauss_uq.method.transport, ot, torch;"
        "print(ot.backend.get_backend(torch.zeros(1)))"
    )
    environment = {name: value for name, value in os.environ.items() if "POT_BACKEND" not in name}
    shown = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert shown == "torch\n"

"""Running a model with torch, on the device and at the precision that the settings ask for."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gauss_uq.errors import ModelError
from gauss_uq.models.local.batching import DynamicBatcher, Item, Output
from gauss_uq.models.local.hardware import choose_device
from gauss_uq.settings import Settings, env_name

# transformers imports lazily and patches torch while it builds a model; neither is thread-safe.
_LOADING = threading.RLock()


@dataclass(frozen=True)
class TorchBackend:
    device: str
    half: bool

    @property
    def name(self) -> str:
        return f"torch-{self.device.partition(':')[0]}-{'fp16' if self.half else 'fp32'}"

    @property
    def batch_tokens(self) -> int:
        """A core gains nothing from more, and a short batch lets the next job in sooner."""
        return 384 if self.device == "cpu" else 16_384

    def batched(
        self, forward: Callable[[list[Item]], Sequence[Output]], length: Callable[[Item], int]
    ) -> Callable[[list[Item]], Sequence[Output]]:
        """`forward`, with the batches of several jobs joined if the device gains from that."""
        if self.device == "cpu":
            return forward
        return DynamicBatcher(forward, length, self.batch_tokens)

    def loading(self) -> threading.RLock:
        return _LOADING

    def place(self, model: Any) -> Any:
        return (model.half() if self.half else model.float()).to(self.device).eval()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run on this thread alone: the other cores have threads of their own."""
        import torch

        if torch.get_num_threads() != 1:
            torch.set_num_threads(1)
        try:
            with torch.inference_mode():
                yield
        except torch.OutOfMemoryError as error:
            raise ModelError(
                f"The device `{self.device}` ran out of memory. Free some, use a smaller model, "
                f"or set {env_name('device')}=cpu."
            ) from error


def torch_backend(settings: Settings) -> TorchBackend:
    device = choose_device(settings.device)
    return TorchBackend(device, half=device != "cpu" and settings.local_precision == "auto")

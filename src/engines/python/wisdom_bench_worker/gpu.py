"""--device cuda, through PyTorch."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable
from typing import Any

from .channel import Json
from .errors import unsupported

NVML_SUCCESS = 0
NVML_VERSION_BYTES = 80


def driver_version() -> str | None:
    """As nvidia-smi gives it. The library comes with the driver."""
    import ctypes

    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return None
    if nvml.nvmlInit_v2() != NVML_SUCCESS:
        return None
    version = ctypes.create_string_buffer(NVML_VERSION_BYTES)
    status = nvml.nvmlSystemGetDriverVersion(version, NVML_VERSION_BYTES)
    nvml.nvmlShutdown()
    return version.value.decode() if status == NVML_SUCCESS else None


class Gpu:
    def __init__(self, torch: Any) -> None:
        self._cuda = torch.cuda
        self.wait: Callable[[], None] = torch.cuda.synchronize

    @staticmethod
    def start(torch: Any, precision: str) -> Gpu:
        """Starts the driver and makes the context."""
        what = "cannot compute on cuda"
        if precision == "int8":
            raise unsupported("cannot compute in int8 on cuda", "PyTorch quantises dynamically on the CPU alone")
        if not torch.backends.cuda.is_built():
            install = f"{shlex.quote(sys.executable)} -m pip install --force-reinstall torch"
            advice = f"Install a CUDA build (on Linux: {install}), or name an interpreter that has one with --python."
            raise unsupported(what, f"torch {torch.__version__} was built without CUDA", advice)
        if not torch.cuda.is_available():
            advice = f"Check that nvidia-smi lists one and CUDA {torch.version.cuda}, and any CUDA_VISIBLE_DEVICES."
            raise unsupported(what, f"torch {torch.__version__} finds no GPU", advice)
        # Starting the driver makes no context, but the first call that needs one does.
        torch.cuda.synchronize()
        if precision == "bf16" and not torch.version.hip and torch.cuda.get_device_capability() < (8, 0):
            cause = f"the {torch.cuda.get_device_name()} would only emulate it"
            raise unsupported("cannot compute in bf16 on cuda", cause, "Use --precision fp16.")
        return Gpu(torch)

    def waiting(self, step: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """The step ends with the GPU idle, and so the next call's begins with it idle."""

        def waited(value: Any) -> Any:
            result = step(value)
            self.wait()
            return result

        return waited

    def describe(self) -> Json:
        return {"device": self._cuda.get_device_name(), "driver": driver_version()}

    def peak_bytes(self) -> int | None:
        """None where PyTorch's allocator was never used, as by a script that computes with another library."""
        return int(self._cuda.max_memory_allocated()) or None

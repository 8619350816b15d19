"""JupyterLab, with kernels that find paths and commands as the shell that started it does."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from typing import Any

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager


class KernelsInRoot(AsyncMappingKernelManager):
    """Starts each kernel in the server's folder, not in its notebook's."""

    async def start_kernel(self, **options: Any) -> str:  # type: ignore[override]
        options["path"] = ""
        return str(await super().start_kernel(**options))


def open_lab(arguments: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    sys.argv = ["jupyter-lab", f"--ServerApp.kernel_manager_class={__name__}.KernelsInRoot", *arguments]
    LabApp.launch_instance()

"""The `uuct` command: thin wrappers over the Python API, which is imported only when a command runs."""

import gc
import logging
import os
import re
import signal
import sys
from pathlib import Path

from uuct_sim.cli.commands import app
from uuct_sim.errors import UuctError
from uuct_sim.garbage import rare_collections
from uuct_sim.kernel_cache import ensure_kernel_cache
from uuct_sim.storage.os_errors import describe_os_error


def _with_home(argument: str) -> str:
    """Shells leave the ~ of --out=~/data alone, and it would become a folder's name."""
    return re.sub(r"(?:^|(?<==))~(?=/)", lambda _: str(Path.home()), argument, count=1)


@rare_collections()
def main() -> None:
    # Our own threads fill the cores. BLAS would add idle ones that spin between small products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("uuct_sim").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` also leaves a simulator running
    try:
        ensure_kernel_cache()  # importing the package kept quiet about a failure
        app([_with_home(argument) for argument in sys.argv[1:]])
    except UuctError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {describe_os_error(error)}")
    finally:
        gc.freeze()  # or the interpreter would search all the libraries' objects for cycles as it exits

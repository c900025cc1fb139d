"""The `uuct` command: thin wrappers over the Python API, which is imported only when a command runs."""

import gc
import logging
import os
import signal
import sys

from uuct_sim.cli.commands import app
from uuct_sim.errors import UuctError, describe_os_error


def main() -> None:
    # Our own threads fill the cores. BLAS would add idle ones that spin between small products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries make millions of objects that never die, and searching them for cycles slows start and exit.
    gc.set_threshold(50_000)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("uuct_sim").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` also leaves a simulator running
    try:
        app()
    except UuctError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {describe_os_error(error)}")
    finally:
        gc.freeze()

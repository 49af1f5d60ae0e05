"""Settings that a command or a node makes for its own process, before NumPy loads."""

import gc
import io
import os
import sys


def limit_threads() -> None:
    """The arrays are small, so more BLAS and OpenCV threads only cost time."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")


def tune_process() -> None:
    limit_threads()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # At its usual pace the garbage collector takes a fifth of the start-up, and finds nothing.
    gc.set_threshold(50_000)

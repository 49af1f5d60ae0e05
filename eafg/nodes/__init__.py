"""The ROS nodes' entry points. Each module beside this one wires one node's ports."""

import gc
import os
import signal
import sys
import threading
from importlib import import_module

from eafg.terminal import say
from eafg.tuning import limit_threads
from eafg_core.errors import InputError

__all__ = ["main"]

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def main(name: str) -> int:
    """Run a node until Ctrl-C, and return its exit status: 2 for a bad parameter."""
    limit_threads()
    # Until the node serves, it has nothing to finish.
    for number in _SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    try:
        from eafg.nodes.parameters import PARAMETERS
        from eafg_ros.graph.host import hosted
        from eafg_ros.graph.parameters import declare

        wiring = import_module(f"eafg.nodes.{name}")
    except ModuleNotFoundError as error:
        say(sys.stderr, f"{name}: {error}. Source the workspace and activate its Python environment: see docs/ros.md.")
        return 2
    # The collector need not walk the libraries again, which is slow, above all at exit.
    gc.freeze()
    closing = threading.Event()
    with hosted(name, closing) as host:
        try:
            with wiring.wired(host, declare(host.node, PARAMETERS[name])):
                for number in _SIGNALS:
                    signal.signal(number, lambda *_: closing.set())
                host.spin()
                if host.jobs:
                    # Python cannot end cleanly around a thread that is busy in compiled code.
                    os._exit(host.exit_status)
        except InputError as error:
            host.log(str(error), fault=True)
            return 2
        finally:
            # A second Ctrl-C, or the one that `ros2 launch` passes on, must not break into the clean-up.
            for number in _SIGNALS:
                signal.signal(number, signal.SIG_IGN)
    return host.exit_status

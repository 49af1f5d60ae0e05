"""EAFG: a robot that looks before it plans. `eafg.run("make chicken soup")` runs one episode."""

from typing import TYPE_CHECKING

from eafg_core.lazy_import import imported

if TYPE_CHECKING:
    from eafg.replaying import Replay, replay
    from eafg.result import Result
    from eafg.running import run
    from eafg_core.errors import InputError
    from eafg_core.executive.outcome import Outcome
    from eafg_core.reasoning.model_settings import ModelSettings

__all__ = ["InputError", "ModelSettings", "Outcome", "Replay", "Result", "replay", "run"]

_HOMES = {
    "InputError": "eafg_core.errors",
    "ModelSettings": "eafg_core.reasoning.model_settings",
    "Outcome": "eafg_core.executive.outcome",
    "Replay": "eafg.replaying",
    "Result": "eafg.result",
    "replay": "eafg.replaying",
    "run": "eafg.running",
}


def __getattr__(name: str) -> object:
    # The command line must set its signals and thread counts before NumPy loads.
    if name not in _HOMES:
        raise AttributeError(f"module 'eafg' has no attribute {name!r}")
    return imported(_HOMES[name], name)

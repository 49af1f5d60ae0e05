"""Running perception, coverage and the gate again from a bag, and the result that a bag holds."""

from eafg.replaying.replay import replay
from eafg.replaying.result import Replay, result_of

__all__ = ["Replay", "replay", "result_of"]

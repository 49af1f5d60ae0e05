"""Upstream's options: those that we follow, those that only tune its own search, and those that we refuse."""

import math
import re
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .errors import UnsupportedFeatureError, UnusedHintWarning
from .search.best_first import BestFirstSearch
from .search.task import Outcome, Task, TaskSearch

_HINTS = ("unit_efforts", "effort_weight", "search_sample_ratio", "reorder")
_STREAM_HINTS = ("p_success", "overhead", "effort", "eager", "negate", "defer_fn")
_OFF_AT_INFINITY = ("success_cost", "max_cost", "max_effort", "max_memory")
_OFF_WHEN_EMPTY = ("debug", "visualize", "hierarchy", "replan_actions", "constraints")
_GREEDY = 100.0


class StreamInfo:
    """What is known of a stream. `verbose=False` keeps its calls out of a verbose run."""

    def __init__(self, **settings: Any) -> None:
        self.settings = settings


class FunctionInfo(StreamInfo):
    """`opt_fn` gives a function's value while an argument is not sampled yet, and is "?"."""

    def __init__(self, opt_fn: Callable[..., float] | None = None, **settings: Any) -> None:
        super().__init__(opt_fn=opt_fn, **settings)


@dataclass(frozen=True)
class PartialInputs:
    """As an `opt_gen_fn`: which placeholders upstream shares. Here each stream and inputs have their own."""

    inputs: str = ""
    unique: bool = False


@dataclass(frozen=True)
class PlanConstraints:
    """Taken only when it constrains nothing."""

    skeletons: Any = None
    groups: Any = None
    exact: bool = True
    max_cost: float = math.inf

    def __bool__(self) -> bool:
        return self.skeletons is not None or self.max_cost < math.inf


def check_options(options: Mapping[str, Any], stream_info: Mapping[str, StreamInfo]) -> None:
    """Refuse what could change which plans are valid, and warn of what only steers upstream's search."""
    hints = [name for name in options if name in _HINTS]
    refused = [name for name, value in options.items() if name not in _HINTS and not _is_off(name, value)]
    for stream, info in stream_info.items():
        if not isinstance(info, StreamInfo):
            raise UnsupportedFeatureError(f"the stream_info of {stream}; import StreamInfo from {__package__}")
        for name, value in info.settings.items():
            if name in _STREAM_HINTS or (name == "opt_gen_fn" and isinstance(value, PartialInputs)):
                hints.append(name)
            elif name not in ("opt_fn", "verbose") and value is not None:
                refused.append(f"{name} in the stream_info of {stream}")
    if refused:
        raise UnsupportedFeatureError(f"the option {', '.join(refused)}")
    if hints:
        names = ", ".join(dict.fromkeys(hints))
        warnings.warn(f"not used, since it only tunes upstream's own search: {names}", UnusedHintWarning, stacklevel=3)


def _is_off(name: str, value: Any) -> bool:
    if name in _OFF_AT_INFINITY:
        return value is None or value == math.inf
    return name in _OFF_WHEN_EMPTY and not value


def search_named(planner: str) -> TaskSearch:
    """Our search that does the work of one of upstream's configurations of Fast Downward."""
    if planner in ("dijkstra", "max-astar", "lmcut-astar"):
        return BestFirstSearch(optimal=True)
    if weighted := re.fullmatch(r"ff-(?:astar|wastar(\d+))", planner):
        return BestFirstSearch(weight=float(weighted[1] or 1))
    if re.fullmatch(r"ff-(eager|lazy)(-pref)?", planner):
        return BestFirstSearch(weight=_GREEDY)
    raise UnsupportedFeatureError(f"the planner {planner!r}")


class _OutOfTime(Exception):
    """Unwinds one search."""


@dataclass(frozen=True)
class TimedSearch:
    """A search that gives up after some seconds on the wall clock."""

    inner: TaskSearch
    seconds: float

    def search(self, task: Task, effort: float, poll: Callable[[], None]) -> Outcome:
        deadline = time.monotonic() + self.seconds

        def timed_poll() -> None:
            poll()
            if time.monotonic() > deadline:
                raise _OutOfTime

        try:
            return self.inner.search(task, effort, timed_poll)
        except _OutOfTime:
            return Outcome(None, gave_up=True)

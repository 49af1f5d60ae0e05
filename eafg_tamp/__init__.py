"""Task and motion planning. `eafg_tamp.solver` stands on its own."""

from typing import TYPE_CHECKING

from eafg_core.lazy_import import imported

if TYPE_CHECKING:
    from eafg_tamp.manipulation.planner import TampPlanner

__all__ = ["TampPlanner"]


def __getattr__(name: str) -> object:
    # Imported on demand, so that users of the solver alone do not wait for numba.
    if name == "TampPlanner":
        return imported("eafg_tamp.manipulation.planner", name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""The episode loop's options that a user sets. `RunConfig` inherits them, so each is declared here alone."""

from dataclasses import dataclass
from typing import Any

from eafg_core.option import EVERY_COMPONENT, check_options, option, options_of

_ABLATIONS = "ablations"


@dataclass(frozen=True, kw_only=True)
class LoopOptions:
    """A switch that is `None` is on in the audited loop, and off in the paper's."""

    seed: int = option(
        0,
        "fixes the scene's layout and all sampling",
        least=0,
        most=2**63 - 1,
        called="the seed",
        read_by=EVERY_COMPONENT,
    )
    rounds: int = option(5, "the model's rounds of evidence", least=1, most=100, group=_ABLATIONS)
    mosaic: bool = option(True, "show the model all of a round's images, not only the last", group=_ABLATIONS)
    findings: bool = option(True, "retain the model's findings between rounds", group=_ABLATIONS)
    labels: bool = option(True, "draw names and boxes on the model's images", group=_ABLATIONS)
    recovery: bool | None = option(None, "try a subgoal again after a slip or another fault", group=_ABLATIONS)
    tidying: bool | None = option(None, "close, turn off and put back unasked", group=_ABLATIONS)

    def __post_init__(self) -> None:
        check_options(self)

    def in_effect(self, audit: bool) -> dict[str, Any]:
        """These options by name, with each switch that is `None` set as the audit is."""
        values = {name: (each.kind, getattr(self, name)) for name, each in options_of(LoopOptions).items()}
        return {name: audit if kind is bool and value is None else value for name, (kind, value) in values.items()}

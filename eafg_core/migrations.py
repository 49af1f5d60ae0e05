"""Upgrades of a stored `result.json` to today's format. They are pure functions over plain data, one for each format.

Format 1 has sentences where later formats have causes, so this is the one place that reads a sentence.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from eafg_core.causes import Cause

FORMAT = 2
"""Of results and bags."""

Document: TypeAlias = dict[str, Any]

_OUTAGE = (
    r"^The model failed: \S+ at \S+: (no reply came|the connection failed|the answer is not in the API's format"
    r"|the server answered HTTP (40[1-589]|429|5\d\d|.* to a valid key that may use this model))"
)
_DEVICE = r"^(A device failed|The run could not begin): "
_OF_A_SUBGOAL = {
    r"it still did not hold after": Cause.NO_PROGRESS,
    r"could not be made out": Cause.UNEXPLAINED_DEPTH,
    r"the depth was too poor": Cause.POOR_DEPTH,
    r"the run ended during it": Cause.INTERRUPTED,
    r"\) slipped": Cause.SLIPPED,
    r"\) stalled": Cause.STALLED,
    r"\) blocked|blocked by|will not (turn|move)|no free path": Cause.BLOCKED,
    r"\) out_of_reach|is out of reach": Cause.OUT_OF_REACH,
    r"no plan for .* was found": Cause.OUT_OF_BUDGET,
    r"no view ": Cause.NOTHING_TO_REVEAL,
}
_OF_A_RUN = {
    r"^A device failed: the (folder|bag) cannot be written": Cause.DISK_FULL,
    r"^The run broke": Cause.INTERNAL_ERROR,
    _OUTAGE: Cause.MODEL_UNAVAILABLE,
    r"^The model failed: its requirements were still faulty": Cause.INVALID_REQUIREMENTS,
    r"^The model failed": Cause.MODEL_FAILED,
    _DEVICE + r".*(did not appear|has died|has restarted|was told to stop)": Cause.NODE_FAILED,
    _DEVICE: Cause.DEVICE_FAILED,
    r"^The goal needs .*, which the map does not have": Cause.FIXTURE_ABSENT,
    r"^There is no .*: every place that could hold any was cleared": Cause.OBJECT_ABSENT,
    r"^No .* was found, but .* could not be seen in full": Cause.PLACE_UNSEEN,
    r"^No .* was found, but .* may or may not be one": Cause.UNSURE_MATCH,
    r"^All that is required was seen, but": Cause.GOAL_UNREACHABLE,
    r"^The model (still wanted evidence|was still looking)": Cause.OUT_OF_ROUNDS,
    r"^The model gave (up|no subgoal)": Cause.MODEL_GAVE_UP,
    r"^The gate let the task start": Cause.GATE_VERDICT,
    r" did not hold at the end": Cause.NO_PROGRESS,
    r" was refused: ": Cause.INVALID_SUBGOAL,
}


def upgrade_result(result: Mapping[str, Any]) -> Document:
    """The result in today's format. One of a newer format comes back as it is, for the caller to refuse."""
    upgraded = dict(result)
    while step := _UPGRADES.get(upgraded.get("format", 1)):
        upgraded = step(upgraded)
    return upgraded


def attempt_from_1(attempt: Mapping[str, Any]) -> Document:
    """A subgoal of format 1, with its cause. One that was simply done has none."""
    reason, status = attempt.get("reason", ""), attempt["status"]
    cause = _first(_OF_A_SUBGOAL, reason) or (Cause.PRECONDITION if status == "failed" else None)
    cause = Cause.INVALID_SUBGOAL if status == "refused" else cause
    return {**attempt, "cause": cause and cause.value}


def conclusion_from_1(conclusion: Mapping[str, Any], *, gated: bool = True) -> Document:
    """The `outcome` and `reason` of format 1, with their `cause` and the side effects that the reason names."""
    outcome, reason = conclusion["outcome"], conclusion["reason"]
    if outcome == "completed":
        cause = Cause.ACHIEVED
    elif outcome == "cancelled":
        cause = Cause.CANCELLED if reason.startswith("The run was cancelled") else Cause.WITHHELD
    elif re.match(r"\w+\(.*\) failed: ", reason):
        cause = _first(_OF_A_SUBGOAL, reason) or Cause.PRECONDITION
    else:
        by_word = Cause.GATE_VERDICT if gated and outcome != "failed" else Cause.MODEL_GAVE_UP
        cause = _first(_OF_A_RUN, reason) or by_word
    warning = re.search(r"LEFT ON: (.*)\. Turn \w+ off by hand\.$", reason)
    left_on = [name.removeprefix("perhaps ") for name in warning[1].split(", ")] if warning else []
    effects = sorted(f"turned_on({name})" for name in left_on)
    return {**conclusion, "cause": cause.value, "achieved": [], "side_effects": effects}


def _from_1(result: Document) -> Document:
    attempts = {name: [attempt_from_1(each) for each in result.get(name, ())] for name in ("subgoals", "tidying")}
    gated = result.get("options", {}).get("gate") != "off"
    concluded = conclusion_from_1(result, gated=gated)
    effects = sorted({*concluded["side_effects"], *_left_open(result)})
    return concluded | attempts | {"side_effects": effects, "format": 2, "assumptions": []}


def _left_open(result: Document) -> set[str]:
    """The doors that a run of format 1 opened unasked. All are shut when a simulation starts."""
    last = {each["subgoal"]: each["status"] for each in result.get("tidying", ())}
    unshut = {re.sub(r"^closed", "opened", subgoal) for subgoal, status in last.items() if status == "failed"}
    found = set(result["truth"]["facts"]) if result.get("truth") else unshut
    tasks = [each["subgoal"] for each in result.get("subgoals", ()) if each.get("phase") == "task"]
    asked = result["requirements"]["literals"] if result.get("requirements") else tasks[-1:]
    return {fact for fact in found if fact.startswith("opened(") and fact not in asked}


def _first(patterns: Mapping[str, Cause], sentence: str) -> Cause | None:
    return next((cause for pattern, cause in patterns.items() if re.search(pattern, sentence)), None)


_UPGRADES: Mapping[int, Callable[[Document], Document]] = {1: _from_1}

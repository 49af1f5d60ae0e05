"""Why a door or a drawer does not open, or not all the way."""

import math

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import length
from eafg_core.world.literals import literal
from eafg_core.world.map import Joint
from eafg_tamp.diagnosis.finding import Finding
from eafg_tamp.diagnosis.probes import sweep
from eafg_tamp.diagnosis.reach import Reach
from eafg_tamp.diagnosis.survey import Survey, in_words, names_of
from eafg_tamp.manipulation.door_range import door_range
from eafg_tamp.manipulation.handles import stroke
from eafg_tamp.manipulation.values import Layout
from eafg_tamp.manipulation.workspace import Workspace

_DRAWS = 24


def why_not_open(workspace: Workspace, name: str) -> Finding:
    """For a joint that the robot cannot open far enough to count as open."""
    joint, span, rng = workspace.map.joints[name], door_range(workspace, name), workspace.rng("diagnosis")
    layout: Layout = dict.fromkeys(workspace.map.joints, 0.0)
    wanted = joint.opens_at if span.usual else span.least
    if span.limit < wanted:
        whole = stroke(workspace, "pull", joint, 0.0, joint.travel, rng, slanted=False)
        survey = Survey(workspace)
        share = sweep(survey, whole, layout).share
        first = stroke(workspace, "pull", joint, 0.0, min(share + 0.05, 1.0) * joint.travel, rng, slanted=False)
        if things := sweep(survey, first, layout).load:
            says = f"is blocked by {in_words(things)}, which it hits when {_amount(joint, share * joint.travel)} open"
            return Finding(Cause.BLOCKED, name, says, names_of(things))
    if span.usual:
        says = f"opens only {_amount(joint, span.usual.position)}, with no room for the robot to open it further"
        return Finding(Cause.NO_ROOM, name, says)
    ways = [stroke(workspace, "pull", joint, 0.0, wanted, rng, slanted=bool(draw % 2)) for draw in range(_DRAWS)]
    found = Reach(workspace, literal("pull", name), ways, layout).finding()
    return found or Finding(
        Cause.NO_ROOM, name, "leaves the robot too little room to open it and get to what it closes"
    )


def _amount(joint: Joint, position: float) -> str:
    return length(position) if joint.slides else f"{math.degrees(position):.0f} degrees"

"""Why the hand has no grasp of an object. Lengths are in metres."""

from dataclasses import replace

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import length
from eafg_core.world.transforms import shift
from eafg_tamp.diagnosis.finding import Finding
from eafg_tamp.grasping.clearance import THINNEST, widest_grip
from eafg_tamp.grasping.primitives import closings
from eafg_tamp.grasping.sampler import grasps_of
from eafg_tamp.manipulation.carry_pose import carrying
from eafg_tamp.manipulation.reorientation import grasps_now, present_rest
from eafg_tamp.manipulation.slipped_grasps import slips_of
from eafg_tamp.manipulation.workspace import Workspace

_PEDESTAL = 0.1


def why_ungraspable(workspace: Workspace, name: str) -> Finding | None:
    """None when the object, as it lies, has a grasp with which it can be carried."""
    model, kind = workspace.model, present_rest(workspace, name).kind
    if grasps := grasps_now(workspace, name):
        if any(carrying(model, workspace.load(name), grasp) for grasp in grasps):
            return None
        return Finding(Cause.NO_GRASP, name, f"is too big to carry clear of the robot, at {length(kind.size.max())}")
    if slips_of(workspace, name) and grasps_of(model, kind):
        return Finding(Cause.NO_GRASP, name, "keeps slipping out of the hand, so its shape is not as it was measured")
    if grasps_of(model, kind):
        return Finding(Cause.NO_GRASP, name, "lies so that the hand could not put it down again")
    if not (parts := [solid for solid in kind.body if solid.grip]):
        return Finding(Cause.NO_GRASP, name, "has no part that may be gripped")
    if not (widths := [width for solid in parts for _, width in closings(solid)]):
        return Finding(Cause.NO_GRASP, name, "leans so that the fingers, which close level, find no sides to hold")
    if min(widths) > widest_grip(model):
        sizes = f"at {length(min(widths))} where the fingers take {length(widest_grip(model))}"
        return Finding(Cause.TOO_WIDE, name, f"is too wide for the hand, {sizes}")
    raised = replace(kind, solids=tuple(solid.at(shift(z=_PEDESTAL)) for solid in kind.solids))
    if grasps_of(model, raised):
        narrow = [solid for solid in parts if any(width <= widest_grip(model) for _, width in closings(solid))]
        top = max(float(solid.vertices[:, 2].max()) for solid in narrow)
        where = "" if top > kind.size[2] - 0.001 else " where it is narrow enough"
        return Finding(Cause.TOO_FLAT, name, f"is too flat to grip, at {length(top)} high{where}")
    if min(widths) <= THINNEST:
        return Finding(Cause.TOO_FLAT, name, f"is too thin to grip, at {length(min(widths))} across")
    return Finding(Cause.NO_GRASP, name, "has no room for the open fingers around any part that is narrow enough")

"""The motion streams: base paths between stances, and arm paths to and from a Cartesian primitive."""

from collections.abc import Iterator
from dataclasses import dataclass

from eafg_tamp.manipulation.base_placement import Checker
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath
from eafg_tamp.manipulation.motions import DRIVING, drive, perform
from eafg_tamp.manipulation.values import Carry, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Fluents, Performance, Streams
from eafg_tamp.solver import from_gen_fn


@dataclass(frozen=True, eq=False)
class Driving(Performance):
    """A drive in the carry pose."""

    check: Checker
    """For turning the head on the way."""


def carry_in(workspace: Workspace, fluents: Fluents) -> Carry | None:
    """The carry pose in a state of the plan."""
    for _, name, grasp in (fact for fact in fluents if fact[0] == "holding"):
        return carrying(workspace.model, workspace.load(name), grasp)
    return empty_handed(workspace.model)


def streams(workspace: Workspace) -> Streams:
    def base_path(goal: Stance, fluents: Fluents) -> Iterator[tuple[Performance]]:
        start, carry = next(fact[1] for fact in fluents if fact[0] == "atstance"), carry_in(workspace, fluents)
        model, layout = workspace.model, workspace.layout_in(fluents)
        if carry and (steps := drive(workspace, carry, start, goal, layout)) is not None:
            check = Checker(model.chain, model.body(CLOSE, carry.hand.load), workspace.obstacles(layout))
            yield (Driving(DRIVING, steps, check),)

    def arm_paths(ik: IkPath, fluents: Fluents) -> Iterator[tuple[Performance]]:
        if steps := perform(workspace, ik, workspace.layout_in(fluents)):
            yield (Performance(ik.primitive.action, steps),)

    return {"plan-base-path": from_gen_fn(base_path), "plan-arm-paths": from_gen_fn(arm_paths)}

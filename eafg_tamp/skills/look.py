"""The look skill: streams for viewpoints, and for the motions that aim the camera."""

from collections.abc import Iterator, Sequence

from eafg_core.world.literals import literal
from eafg_tamp.manipulation import motions
from eafg_tamp.manipulation.next_best_view import View
from eafg_tamp.manipulation.values import Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.move import carry_in
from eafg_tamp.skills.skill import Fluents, Performance, Streams
from eafg_tamp.solver import from_gen_fn


def streams(workspace: Workspace) -> Streams:
    def viewpoints(_look: tuple[str, int], views: Sequence[View]) -> Iterator[tuple[Stance, View]]:
        return ((view.stance, view) for view in views)

    def gaze(look: tuple[str, int], view: View, fluents: Fluents) -> Iterator[tuple[Performance]]:
        carry = carry_in(workspace, fluents)
        if carry and (steps := motions.look(workspace, view, carry, workspace.layout_in(fluents))):
            yield (Performance(literal("look", look[0]), steps),)

    return {"sample-viewpoint": from_gen_fn(viewpoints), "plan-gaze": from_gen_fn(gaze)}

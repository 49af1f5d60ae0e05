"""Looking."""

from collections.abc import Iterator, Sequence

from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture
from eafg_tamp.manipulation.gaze import aimed, glance
from eafg_tamp.manipulation.skills.move import carry_in
from eafg_tamp.manipulation.skills.skill import Fluents, Performance, Streams
from eafg_tamp.manipulation.stances import Check
from eafg_tamp.manipulation.strokes import CLOSE
from eafg_tamp.manipulation.values import Stance
from eafg_tamp.manipulation.views import View
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import from_gen_fn


def streams(workspace: Workspace) -> Streams:
    model = workspace.model

    def viewpoints(_look: tuple[str, int], views: Sequence[View]) -> Iterator[tuple[Stance, View]]:
        return ((view.stance, view) for view in views)

    def gaze(look: tuple[str, int], view: View, fluents: Fluents) -> Iterator[tuple[Performance]]:
        if carry := carry_in(workspace, fluents):
            obstacles, q = workspace.obstacles(workspace.layout_in(fluents)), carry.at(view.stance)
            check = Check(model.chain, model.body(CLOSE, carry.hand.load), obstacles)
            if pieces := glance(check, q, aimed(model, q, view.target), Capture()):
                yield (Performance(literal("look", look[0]), pieces),)

    return {"sample-viewpoint": from_gen_fn(viewpoints), "plan-gaze": from_gen_fn(gaze)}

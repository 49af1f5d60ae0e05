"""Unseen space is planned for pocket by pocket, and a move that has failed is not planned again."""

from dataclasses import replace

import numpy as np
from test_planner_in_simulation import ROBOT, request_for

from eafg_core.ports import LOOKING
from eafg_core.world.literals import literal
from eafg_sim import load_scene
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.looks import VAIN_LOOKS
from eafg_tamp.manipulation.next_best_view import Aim
from eafg_tamp.manipulation.pockets import Pocket, pockets_of
from eafg_tamp.manipulation.uncovering import uncovering
from eafg_tamp.manipulation.workspace import Workspace


def block(corner, size):
    """Lattice points, 1 cm apart."""
    return np.array(corner) + np.indices(size).reshape(3, -1).T * 0.01


def test_points_that_do_not_touch_are_pockets_of_their_own_and_a_wider_one_is_likelier():
    shelf = load_scene("kitchen", 0).map.regions["fridge_shelf_2"]
    tall, wide = block((0.1, 0.3, 1.0), (4, 4, 30)), block((0.4, 0.3, 1.0), (10, 10, 4))
    first, second = pockets_of(shelf, np.vstack([wide, tall]))
    assert np.array_equal(first.points, tall) and np.array_equal(second.points, wide)
    assert second.chance > 2 * first.chance
    assert len(first.underside) == 16 and (first.underside[:, 2] == 1.0).all()


def test_an_occluder_is_left_alone_once_its_moves_have_failed(tmp_path):
    (tmp_path / "scene.yaml").write_text(
        "extends: kitchen\nobjects: {pot: null, pot_lid: null, milk_carton: {on: left_counter, at: [0, 0.5]}}"
    )
    request = request_for(load_scene(tmp_path / "scene.yaml", 0), "inspected(left_counter)")
    behind = block(request.belief.world.items["milk_carton"].pose[:3, 3] + (-0.01, 0.04, 0.01), (3, 2, 5))

    def tasks(in_vain):
        workspace = Workspace(RobotModel(ROBOT), replace(request, in_vain=in_vain))
        pocket = Pocket(workspace.regions["left_counter"], behind)
        moves = [task for task in uncovering(workspace, pocket, Aim.FREE_SPACE, restore=True) if task.things]
        return moves, tuple(workspace.in_vain)

    moves, failed = tasks(())
    assert moves and {literal("pick", "milk_carton"), literal("slide", "milk_carton")} <= set(failed)
    assert tasks(failed * 3) == ([], ())


def test_a_pot_is_moved_only_once_the_views_past_it_have_shown_nothing(tmp_path):
    (tmp_path / "scene.yaml").write_text(
        "extends: kitchen\nobjects: {pot_lid: null, pot: {on: right_counter, at: [0.0, 0.2]}}"
    )
    request = request_for(load_scene(tmp_path / "scene.yaml", 0), "inspected(right_counter)")
    behind = block(request.belief.world.items["pot"].pose[:3, 3] + (-0.01, 0.2, 0.02), (3, 2, 5))

    def moves(looks):
        workspace = Workspace(RobotModel(ROBOT), replace(request, in_vain=(LOOKING,) * looks))
        pocket = Pocket(workspace.regions["right_counter"], behind)
        return any(task.things for task in uncovering(workspace, pocket, Aim.FREE_SPACE, restore=True))

    assert moves(VAIN_LOOKS)
    assert not any(moves(looks) for looks in range(VAIN_LOOKS))

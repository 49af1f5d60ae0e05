"""Ways in which a fitted kitchen could bring about a false halt."""

from dataclasses import replace

import numpy as np
import pytest

from eafg_core.domain.bundled import PREDICATES
from eafg_core.evidence.layout import layout_of, traits_of
from eafg_core.evidence.places import to_search
from eafg_core.perception.bit_columns import inside
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.pose_estimation.signed_distance import bulk_of
from eafg_core.ports import PlanRequest
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import RequirementsRequest
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.robot import load_robot
from eafg_core.world.state import WorldState, region_of
from eafg_core.world.transforms import invert, shift, upright
from eafg_sim import load_scene
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.problem import problem_of
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills import SKILLS

BOWL = "extends: galley\nkinds: {bowl: {vessel: {diameter: 0.16, height: 0.07}}}\n"


@pytest.fixture
def load(tmp_path):
    def load(text, seed=0):
        (tmp_path / "scene.yaml").write_text(text)
        return load_scene(tmp_path / "scene.yaml", seed)

    return load


def read(goal, world_map):
    kinds, traits = tuple(world_map.kinds), traits_of(world_map)
    request = RequirementsRequest(goal, layout_of(world_map), PREDICATES, kinds, traits=traits)
    return OfflineReasoner().requirements(request).requirements


def test_no_place_is_cleared_while_the_space_within_4_mm_of_a_thing_is_unseen(load):
    scene = load("extends: l_shape\nclutter: 50\nobjects: {pot_lid: null, carrot: {in: fridge_bin}}", 2)
    empty, unseen = WorldState.closed(scene.map), Coverage.empty(scene.map)
    for name, item in scene.world.items.items():
        region = region_of(scene.map, scene.world, name)
        grid = unseen.grids[region.name]
        body = inside(bulk_of(scene.map.kinds[item.kind]), invert(region.pose) @ item.pose, -0.004, *grid.lattice)
        bare = np.where(body, 0, -1)
        all_but = Coverage({region.name: replace(grid.all_seen(), ruled_out=~body, viewed=bare, bare=bare)})
        assert not any(each.cleared(scene.map, empty, region.name, [item.kind]) for each in (unseen, all_but)), name


@pytest.mark.parametrize(("exempt", "searched"), [("counter", "bowl"), ("microwave_shelf", "pot")])
def test_a_container_is_left_out_only_with_the_place_that_it_stands_in(load, exempt, searched):
    """The microwave stands in the space over the counter."""
    scene = load(BOWL + "objects: {bowl: {in: microwave}, pot: {on: counter}}")
    regions = {**scene.map.regions, exempt: replace(scene.map.regions[exempt], exempt=True)}
    left = to_search(replace(scene.map, regions=regions), scene.world)
    assert [region.name for region in left if region.role == "container"] == [searched]


def test_located_tells_the_places_and_changes_nothing_else(load):
    text = BOWL + "clutter: 10\nobjects: {bowl: {in: microwave}, salt_shaker: {in: bowl}}\n"
    plain, told = load(text), load(text + "located: salt_shaker")
    assert {region.name for region in to_search(told.map, told.world)} == {"microwave_shelf", "bowl"}
    assert told.start == plain.start and told.map.kinds.keys() == plain.map.kinds.keys()
    assert all(np.array_equal(item.pose, told.world.items[name].pose) for name, item in plain.world.items.items())


def test_the_cupboard_is_any_cabinet_whatever_its_name():
    world_map = load_scene("galley", 0).map
    cabinets = {name for name, fixture in world_map.fixtures.items() if fixture.type == "cabinet"}
    assert "larder" in cabinets and set(read("take the mug from the cupboard", world_map).needs[0].at) == cabinets
    assert read("take the mug from the mug cupboard", world_map).needs[0].at == ("mug_cupboard",)


def test_a_thing_goes_to_an_open_shelf_and_to_a_store_that_is_in_use(load):
    world_map = load("extends: galley\nfixtures: {sink_cupboard: {search: false}}").map
    assert read("put the mug on the shelf", world_map).literals == ("on(mug, open_shelves_shelf)",)
    assert read("put the mug in the cupboard", world_map).literals == ("in(mug, crockery_cupboard)",)
    assert read("put the mug in the sink cupboard", world_map).literals == ("in(mug, sink_cupboard)",)


def test_the_board_under_a_fridges_bins_is_a_place(load):
    scene = load("extends: galley\nobjects: {carrot: {in: fridge_sill}}")
    sill, lowest = scene.map.regions["fridge_sill"], scene.map.regions["fridge_bin_2"]
    assert region_of(scene.map, scene.world, "carrot") is sill and sill in to_search(scene.map, scene.world, "fridge")
    assert sill.pose[2, 3] + sill.size[2] == pytest.approx(lowest.pose[2, 3] - 0.005)


@pytest.mark.parametrize("kind", ["salt_shaker", "chicken_leg"])
def test_a_thing_that_lies_across_the_sill_and_the_shelf_behind_it_keeps_one_of_them_uncleared(kind):
    world_map = load_scene("galley", 0).map
    sill, empty, unseen = world_map.regions["fridge_sill"], WorldState.closed(world_map), Coverage.empty(world_map)
    level = [r for r in world_map.regions.values() if r.store == "fridge" and r.pose[2, 3] == sill.pose[2, 3]]
    for behind in np.linspace(-0.03, 0.03, 7):
        pose, cleared = sill.pose @ shift(y=sill.size[1] / 2 + behind) @ upright(0.0, 0.0, 0.0, np.pi / 2), []
        for region in level:
            grid = unseen.grids[region.name]
            body = inside(bulk_of(world_map.kinds[kind]), invert(region.pose) @ pose, -0.004, *grid.lattice)
            all_but = Coverage({region.name: replace(grid.all_seen(), ruled_out=~body)})
            cleared.append(all_but.cleared(world_map, empty, region.name, [kind]))
        assert len(cleared) == 2 and not all(cleared), behind


def test_a_container_that_is_still_to_be_searched_is_not_put_aside_where_nobody_searches(load):
    scene = load("extends: galley\nfixtures: {worktop: {search: false}}")
    grids = {name: grid.all_seen() for name, grid in Coverage.empty(scene.map).grids.items()}
    robot = load_robot("pr2")
    belief, subgoal = Belief(scene.world, robot.at_rest(scene.start)), literal("inspected", "counter_2")
    workspace = Workspace(RobotModel(robot), PlanRequest(scene.map, belief, Coverage(grids), subgoal, 0, evidence=True))
    init = problem_of(workspace, Task(("HandEmpty",), ("pot",)), SKILLS).init
    places = [scene.map.regions[fact[2]] for fact in init if fact[:2] == ("MayGo", "pot")]
    assert places and not any(place.exempt for place in places)

"""Door bins, open shelves and drop-down doors: what is there is found, or its place is not cleared."""

from dataclasses import replace

import numpy as np
import pytest
from camera_stand import PR2, facing

from eafg_core.perception.coverage import Coverage
from eafg_core.perception.fusion import perceive
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.world.belief import Belief
from eafg_core.world.state import Item, WorldState, region_of, regions, with_joint
from eafg_core.world.transforms import shift, upright
from eafg_sim import load_scene
from eafg_sim.bodies import Bodies
from eafg_sim.camera.head import HeadCamera

ROOM = """
floor: [-2, -3, 5, 0.6]
start: {x: 1, y: -2}
fixtures:
  fridge: {type: fridge, at: [0.3, 0], size: [0.6, 0.6, 1.8], freezer: 0.6, shelves: 1.1, bins: [0.8, 1.2], opens: 110}
  rack: {type: shelves, at: [1.5, 0], size: [0.8, 0.25, 0.72], bottom: 0.8, shelves: 1.16}
  oven: {type: oven, at: [3, 0], size: [0.6, 0.6, 0.5], bottom: 0.7}
  wall: {type: wall, at: [1.5, 0.6], size: [7, 0.1, 2.4]}
"""
VIEWS = {
    "fridge_bin_2": [(0.9, 1.2), (0.6, 1.0), (0.75, 0.85), (0.45, 0.95), (0.3, 1.1)],
    "rack_shelf": [(0.0, 1.4), (0.0, 0.9), (0.3, 0.8)],
    "oven_shelf": [(0.0, 1.8), (0.0, 1.3), (0.2, 1.0)],
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    (path := tmp_path_factory.mktemp("scene") / "room.yaml").write_text(ROOM)
    scene = load_scene(path, 0)
    world = scene.world
    for name in ("fridge_door", "oven_door"):
        world = with_joint(scene.map, world, name, scene.map.joints[name].travel)
    return replace(scene, world=world)


def minds(scene, name, *items, believed=None):
    """The belief and the coverage after each of a region's views."""
    world = replace(scene.world, items={item.name: item for item in items})
    bodies, target = Bodies(replace(scene, world=world), PR2), regions(scene.map, world)[name].pose[:3, 3]
    belief, coverage = Belief(believed or scene.world, PR2.at_rest(scene.start)), Coverage.empty(scene.map)
    for index, (aside, back) in enumerate(VIEWS[name]):
        state, poses = facing(target, aside, back), bodies.poses(world)
        for link, pose in PR2.link_poses(state).items():
            poses[bodies.links[link].index] = pose
        frame = HeadCamera(bodies, PR2, scene.faults, 0).capture(world, poses, state)
        detections = LabelDetector(scene.map).detect(frame)
        belief, coverage = perceive(scene.map, PR2, belief, coverage, frame, detections, index)
        yield belief.world, coverage


@pytest.mark.parametrize("name", VIEWS)
def test_an_empty_place_is_cleared(scene, name):
    *_, (world, coverage) = minds(scene, name)
    assert coverage.cleared(scene.map, world, name, ["tomato"])


@pytest.mark.parametrize("kind", ["tomato", "carrot"])
@pytest.mark.parametrize("name", VIEWS)
def test_a_thing_by_the_front_edge_is_found_where_it_is_or_forbids_clearing(scene, name, kind):
    region, size = regions(scene.map, scene.world)[name], scene.map.kinds[kind].size
    item = Item(kind, kind, region.pose @ shift(0.08, (size[1] - region.size[1]) / 2 + 0.002))
    for world, coverage in minds(scene, name, item):
        assert kind in world.items or not coverage.cleared(scene.map, world, name, [kind])
    assert region_of(scene.map, world, kind).name == name
    assert np.abs(world.items[kind].pose[:3, 3] - item.pose[:3, 3]).max() < 0.015


def test_an_open_shelf_may_hold_what_sticks_out_of_it(scene):
    coverage, closed = Coverage.empty(scene.map), WorldState.closed(scene.map)
    pot = Item("pot", "pot", scene.map.regions["rack_shelf"].pose @ upright(0.0, -0.04, 0.0, 0.0))
    assert scene.map.kinds["pot"].size[:2].min() > scene.map.regions["rack_shelf"].size[1]
    assert region_of(scene.map, replace(closed, items={"pot": pot}), "pot").name == "rack_shelf"
    assert coverage.hiding(scene.map, closed, "rack_shelf", ["pot"]).any()


@pytest.mark.parametrize(("name", "door"), [("oven_shelf", "oven_door"), ("fridge_bin_2", "fridge_door")])
def test_the_angle_of_a_drop_down_door_and_of_one_with_bins_is_measured(scene, name, door):
    *_, (world, _) = minds(scene, name, believed=WorldState.closed(scene.map))
    assert world.joints[door] == pytest.approx(scene.world.joints[door], abs=0.03)

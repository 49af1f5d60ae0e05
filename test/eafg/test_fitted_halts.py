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
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import RequirementsRequest
from eafg_core.world.state import WorldState, region_of
from eafg_core.world.transforms import invert
from eafg_sim import load_scene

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

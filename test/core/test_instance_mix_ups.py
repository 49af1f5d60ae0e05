"""One thing is not lost in another: small things that touch a big one, and masks that disagree with earlier ones."""

import math
from dataclasses import replace

import camera_stand
import numpy as np
import pytest
from camera_stand import MAP, SCENE, standing, world_of
from test_instance_mapping import COUNTER, Finder

from eafg_core.evidence.appearance import colour_of
from eafg_core.evidence.instances import instance_match
from eafg_core.evidence.recognition import support
from eafg_core.perception.bit_columns import points_in
from eafg_core.perception.segments import Segment, Segmentation
from eafg_core.reasoning.port import Need
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Solid
from eafg_core.world.state import Hold
from eafg_core.world.transforms import apply, invert, shift
from eafg_core.world.views import Score

THINGS = {
    "strawberry": ("ellipsoid", (0.032, 0.027, 0.027), (0.8, 0.1, 0.1)),
    "candle": ("cylinder", (0.022, 0.022, 0.12), (0.9, 0.8, 0.2)),
    "wide": ("box", (0.15, 0.07, 0.19), (0.8, 0.1, 0.1)),
    "kettle": ("cylinder", (0.16, 0.16, 0.22), (0.7, 0.7, 0.7)),
    "red": ("box", (0.07, 0.07, 0.19), (0.8, 0.1, 0.1)),
    "blue": ("box", (0.07, 0.07, 0.19), (0.1, 0.2, 0.8)),
}


@pytest.fixture(autouse=True)
def more_kinds(monkeypatch):
    kinds = {
        n: Kind(n, (Solid(form, size, shift(z=size[2] / 2), colour),)) for n, (form, size, colour) in THINGS.items()
    }
    monkeypatch.setattr(camera_stand, "SCENE", replace(SCENE, map=replace(MAP, kinds={**MAP.kinds, **kinds})))


class Naming(Finder):
    """Its segmenter names each mask by the labels. `cut` takes the clumps' pixels and gives other masks."""

    def __init__(self, *phrases):
        super().__init__(named=True)
        self.instances.phrases, self.cut = phrases, None

    def _segment(self, frame, prompts):
        segments, named = super()._segment(frame, prompts).segments, []
        if self.cut and prompts.clumps:
            masks = self.cut(np.any([each.whole(frame.depth.shape) for each in prompts.clumps], axis=0))
            segments = (*prompts.singles, *map(Segment.of, masks))
        for each in segments:
            kind = frame.legend[np.bincount(frame.labels[each.window][each.mask]).argmax() - 1].kind
            scores = dict.fromkeys(prompts.phrases, 1e-7) | {kind: 0.99}
            named.append(replace(each, scores=tuple(Score(*score) for score in scores.items())))
        return Segmentation(tuple(named))

    def doubt_everything(self):
        """As if each instance had been seen only in part and from afar, so that the next frame asks about all."""
        for name, track in self.instances.tracks.items():
            crops = (replace(c, view=replace(c.view, hidden=0.3, pixel_size=1.0)) for c in track.crops)
            self.instances.tracks[name] = track.with_crops(tuple(crops))


@pytest.mark.parametrize(
    ("kind", "offset"),
    [
        ("strawberry", (0.0, 0.0, 0.19)),
        ("candle", (0.0, -0.047, 0.0)),
        ("candle", (0.02, 0.047, 0.0)),
    ],
)
def test_a_small_thing_that_touches_a_big_one_is_no_handle_of_it(kind, offset):
    box = standing("blue", COUNTER)
    world, finder = world_of(box, replace(standing(kind, COUNTER), pose=box.pose @ shift(*offset))), Naming(kind)
    finder.look(world, back=1.0).look(world, -0.8, 0.5).look(world, 0.8, 0.5)
    assert any(support(item.views, [kind]) > 0.9 for item in finder.items.values())


@pytest.mark.parametrize("aside", [0.016, 0.024])
def test_a_glimpse_past_a_neighbour_rules_out_none_of_the_thing(aside):
    box, finder = standing("blue", COUNTER), Naming("strawberry")
    berry = replace(standing("strawberry", COUNTER), pose=box.pose @ shift(aside, 0.05))
    world = world_of(box, berry)
    grid = finder.look(world, back=1.0).look(world, -0.8, 0.5).look(world, 0.8, 0.5).coverage.grids[COUNTER]
    ruled_out = apply(invert(berry.pose) @ MAP.regions[COUNTER].pose, points_in(grid.ruled_out, *grid.lattice))
    assert np.linalg.norm(ruled_out - (0.0, 0.0, 0.0135), axis=1).min() > 0.01


@pytest.mark.parametrize("behind", [False, True])
def test_with_no_segmenter_what_may_have_swallowed_a_glimpse_is_not_ruled_out_by_its_shape(behind):
    things = standing("kettle", COUNTER), standing("salt_shaker", COUNTER, 0.0, 0.08 + MAP.kinds["salt_shaker"].radius)
    world = world_of(*things[: 1 + behind])
    items = Finder().look(world, back=0.8).look(world, -0.8, 0.5).look(world, 0.8, 0.5).items.values()
    assert any(instance_match(MAP, Need("salt", ("salt_shaker",)), item) for item in items) == behind


def test_the_parts_of_a_clump_have_their_own_colours():
    world, finder = world_of(standing("red", COUNTER), standing("blue", COUNTER, 0.0705)), Finder()
    assert len(finder.look(world, back=1.5).items) == 1
    finder.named = True
    from_left = sorted(finder.look(world).items.values(), key=lambda item: item.pose[0, 3])
    assert [colour_of(item.shape) for item in from_left] == ["red", "blue"]


@pytest.mark.parametrize("held", ["object_1", "object_2"])
def test_one_mask_over_what_is_held_and_its_neighbour_merges_neither(held):
    world, finder = world_of(standing("red", COUNTER), standing("cereal_box", COUNTER, 0.07)), Naming()
    world = world_of(*world.items.values(), standing("blue", COUNTER, -0.0705))
    finder.look(world).doubt_everything()
    before, finder.cut = set(finder.items), lambda clump: [clump]
    finder.believe(replace(finder.belief.world, held=Hold(held, np.eye(4))))
    pose = finder.items[held].pose
    assert len(before) == 3 and held in finder.look(world).items and len(finder.items) >= 2
    assert math.dist(finder.items[held].pose[:3, 3], pose[:3, 3]) < 1e-9
    assert finder.items[held].shape.size[:2].prod() < 0.02


@pytest.mark.parametrize("side", [1, -1])
def test_an_instance_may_be_split_and_merged_in_one_frame(side):
    def with_an_edge_apart(clump):
        columns = side * np.indices(clump.shape)[1]
        edge = columns > np.quantile(columns[clump], 0.8)
        return [clump & ~edge, clump & edge]

    world, finder = (
        world_of(standing("wide", COUNTER), replace(standing("wide", COUNTER, 0.1505), name="other")),
        Naming(),
    )
    finder.look(world).doubt_everything()
    assert len(finder.items) == 2
    finder.cut = with_an_edge_apart
    assert sorted(item.shape.size[:2].max() > 0.2 for item in finder.look(world).items.values()) == [False, True]

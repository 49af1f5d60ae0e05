"""Things that the robot was never told about, in noisy depth: their instances, shapes, views and coverage."""

import math
from dataclasses import replace

import numpy as np
import pytest
from camera_stand import MAP, NOISY, OPEN, PR2, SCENE, capture, facing, standing, world_of

from eafg_core.perception.coverage import Coverage
from eafg_core.perception.frame import Detections
from eafg_core.perception.fusion import perceive, surprises
from eafg_core.perception.instances.scan import Scan, Sight
from eafg_core.perception.instances.track import Track
from eafg_core.perception.instances.tracker import Instances
from eafg_core.perception.instances.upkeep import is_head
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.segments import Segment, Segmentation
from eafg_core.perception.shape_completion import UNSEEN_TOP, completed
from eafg_core.world.belief import Belief
from eafg_core.world.decomposition import points_on
from eafg_core.world.solids import triangles_of
from eafg_core.world.state import Hold, centre, region_of, with_joint, with_pose
from eafg_core.world.transforms import apply, invert, shift, upright
from eafg_core.world.views import Box, Score, View

BARE = replace(MAP, kinds={})
COUNTER = "right_counter"
MIDDLE = MAP.regions[COUNTER].pose[:3, 3] + (0.0, 0.0, 0.05)
TOMATO = "55x55x45 mm"


class Finder:
    """A robot that knows the kinds of `world_map`. With `named`, a segmenter parts clumps as the labels would."""

    def __init__(self, world_map=BARE, named=False, joints=OPEN):
        self.map, self.named, self.instances, self.prompts = world_map, named, Instances(), []
        self.belief = Belief(world_of(joints=joints), PR2.at_rest(SCENE.start))
        self.coverage, self.frames = Coverage.empty(world_map), 0

    @property
    def items(self):
        return self.belief.world.items

    def look(self, world, aside=0.0, back=0.6, target=MIDDLE, state=None, labels=False):
        state = state or facing(target, aside, back)
        labelled = capture(world, state, NOISY.model_copy(update={"labels": True}), self.frames)
        frame = labelled if labels else replace(labelled, labels=None, legend=())
        segment = (lambda prompts: self._segment(labelled, prompts)) if self.named else None
        found = LabelDetector(self.map).detect(frame) if labels else Detections()
        self.belief, self.coverage = perceive(
            self.map, PR2, self.belief, self.coverage, frame, found, self.frames, self.instances, segment
        )
        self.frames += 1
        return self

    def look_round(self, world):
        for aside in (0.0, -0.7, 0.7):
            self.look(world, aside)
        return self

    def at(self, true):
        """The one instance that is where a true object is."""
        (item,) = (x for x in self.items.values() if math.dist(centre(MAP, x), centre(MAP, true)) < 0.025)
        return item

    def believe(self, world):
        self.belief = replace(self.belief, world=world)

    def cleared(self, region=COUNTER, sought=TOMATO):
        return self.coverage.cleared(self.map, self.belief.world, region, [sought])

    def _segment(self, frame, prompts):
        self.prompts.append(prompts)
        clumps = np.any([frame.depth < 0, *(each.whole(frame.depth.shape) for each in prompts.clumps)], axis=0)
        masks = (clumps & (frame.labels == value) for value, label in enumerate(frame.legend, 1) if label.kind)
        segments = [*prompts.singles, *(Segment.of(mask) for mask in masks if mask.any())]
        scores = tuple(Score(phrase, 0.5) for phrase in (*prompts.phrases, "thing"))
        return Segmentation(tuple(replace(each, scores=scores) for each in segments))


def outside(true, instance):
    """How far each of some points of a true object's solids lies outside an instance."""
    points = points_on(np.vstack([triangles_of(solid) for solid in MAP.kinds[true.kind].body]), 1500)
    return shape_of(instance.shape.solids).gaps(apply(true.pose, points), 1.0, instance.pose)


def asked(finder):
    return len(finder.prompts[-1].singles) + len(finder.prompts[-1].clumps)


def test_each_thing_becomes_one_instance_of_its_shape():
    kinds = "cereal_box", "tomato", "mug", "carrot", "milk_carton"
    things = [standing(kind, COUNTER, 0.17 * n - 0.36, 0.1 * (n % 2), 0.7 * n) for n, kind in enumerate(kinds)]
    finder = Finder().look_round(world_of(*things))
    assert sorted(finder.items) == [f"object_{n}" for n in range(1, 6)]
    for true in things:
        instance = finder.at(true)
        assert np.quantile(outside(true, instance), 0.95) < 0.005
        assert (
            shape_of(MAP.kinds[true.kind].solids)
            .gaps(instance.shape.vertices, 1.0, invert(instance.pose) @ true.pose)
            .max()
            < 0.03
        )
        assert region_of(BARE, finder.belief.world, instance.name).name == COUNTER
        assert instance.views and len(finder.instances.crops(instance.name)) == len(instance.views)
    assert not finder.coverage.is_unexplained(COUNTER)


def test_a_cloud_is_closed_behind_and_down_to_its_support():
    turn, z = np.random.default_rng(0).uniform((-1.4, 0.52), (1.4, 0.62), (3000, 2)).T
    shape, pose = completed(
        np.column_stack([1 - 0.03 * np.cos(turn), 0.03 * np.sin(turn), z]), np.array([0, 0, 0.6]), 0.5
    )
    assert np.allclose(pose[:3, 3], (1.0, 0.0, 0.5), atol=0.015) and UNSEEN_TOP in shape.traits
    measured = shape_of(tuple(solid for solid in shape.solids if not solid.guessed))
    unseen = np.array([[1.02, 0.0, 0.57], [1.0, 0.0, 0.503]])
    assert (shape_of(shape.solids).gaps(unseen, 1.0, pose) < 0).all() and (measured.gaps(unseen, 1.0, pose) > 0).all()


@pytest.mark.parametrize("ajar", [0.04, 0.5])
def test_noise_doors_and_the_arm_make_no_instance(ajar):
    true = world_of(joints={name: position * (1 - ajar) for name, position in OPEN.items()})
    finder = Finder()
    for x in (0.4, 2.2, 4.76, 6.26):
        finder.look(true, target=(x, 0.2, 1.0), back=1.1)
        state = facing((x, 0.0, 0.7), back=1.4)
        finder.look(
            true,
            state=replace(state, joints={**state.joints, "r_shoulder_lift_joint": 0.0, "r_elbow_flex_joint": -0.3}),
        )
    assert not finder.items


def test_a_frame_with_nothing_new_changes_nothing_and_asks_nothing():
    world = world_of(standing("milk_carton", COUNTER), standing("potato", COUNTER, 0.2))
    finder = Finder(named=True).look(world).look(world)
    before = dict(finder.items)
    finder.look(world)
    assert not asked(finder) and not surprises(BARE, finder.belief, list(before.values()))
    assert all(item.shape is before[name].shape for name, item in finder.items.items())
    finder.instances.phrases = ("milk",)
    assert asked(finder.look(world)) == 2 and not asked(finder.look(world))
    assert all("milk" in [score.name for score in item.views[0].scores] for item in finder.items.values())


def test_a_view_says_how_much_is_hidden_and_a_better_one_is_named():
    box, potato = standing("milk_carton", COUNTER, 0.0, -0.1), standing("potato", COUNTER, 0.045, 0.02)
    finder = Finder(named=True).look(world_of(box, potato))
    assert finder.at(box).views[0].hidden < 0.1 < max(item.views[0].hidden for item in finder.items.values())
    assert asked(finder.look(world_of(box, potato), aside=0.7))
    assert len(finder.items) == 2 and finder.at(potato).views[0].hidden < 0.1


def test_a_shape_that_grows_is_a_surprise():
    front, carrot = standing("milk_carton", COUNTER, 0.045, -0.1), standing("carrot", COUNTER)
    finder = Finder().look(world_of(front, carrot))
    assumed, unchanged = list(finder.items.values()), finder.at(front).name
    finder.look(world_of(front, carrot), aside=-0.8)
    assert surprises(BARE, finder.belief, assumed) == (finder.at(carrot).name,) != (unchanged,)


def test_an_instance_is_found_again_a_little_off_where_it_was_put():
    box = standing("milk_carton", COUNTER, -0.2)
    finder = Finder().look(world_of(box))
    motion = upright(*MIDDLE[:2], 0.0, 1.0) @ shift(*-MIDDLE[:2])
    finder.believe(with_pose(BARE, finder.belief.world, "object_1", motion @ finder.items["object_1"].pose))
    moved = replace(box, pose=shift(0.012, -0.008) @ motion @ box.pose)
    finder.look(world_of(moved)).look(world_of(moved), aside=0.6)
    assert list(finder.items) == ["object_1"] and np.quantile(outside(moved, finder.at(moved)), 0.95) < 0.004
    assert np.sort(finder.at(moved).shape.size)[0] < 0.08


def test_an_instance_rides_in_a_drawer_and_is_gone_when_seen_through():
    world = with_joint(
        MAP,
        world_of(standing("potato", "drawer_bottom"), joints=OPEN | {"drawer_slide": 0.0}),
        "drawer_slide",
        OPEN["drawer_slide"],
    )
    target = world.items["potato"].pose[:3, 3]
    finder = Finder().look(world, target=target, back=0.9)
    ajar = OPEN["drawer_slide"] - 0.05
    finder.believe(with_joint(BARE, finder.belief.world, "drawer_slide", ajar))
    world = with_joint(MAP, world, "drawer_slide", ajar)
    assert finder.look(world, target=target, back=0.9).at(world.items["potato"]).name == "object_1"
    assert len(finder.items) == 1 and not finder.look(replace(world, items={}), target=target, back=0.9).items


def test_what_is_held_is_not_proposed_again_and_gets_a_view():
    box = standing("milk_carton", COUNTER)
    finder = Finder(named=True).look(world_of(box), back=1.2)
    motion, instance = shift(0.0, -0.1, 0.3), finder.items["object_1"]
    lifted = with_pose(BARE, finder.belief.world, "object_1", motion @ instance.pose)
    finder.believe(replace(lifted, held=Hold("object_1", np.eye(4))))
    finder.look(world_of(replace(box, pose=motion @ box.pose)), target=apply(motion, MIDDLE))
    assert list(finder.items) == ["object_1"] and finder.items["object_1"].views[0].frame_index == 1
    assert np.array_equal(finder.items["object_1"].pose, motion @ instance.pose)


def test_a_clump_is_split_by_the_segmenter_and_stays_so():
    things = standing("milk_carton", COUNTER), replace(standing("milk_carton", COUNTER, 0.0705), name="other")
    finder = Finder().look(world_of(*things), back=1.5)
    assert len(finder.items) == 1
    finder.named = True
    finder.look_round(world_of(*things))
    assert len({finder.at(true).name for true in things}) == len(finder.items) == 2


@pytest.mark.parametrize(("neck", "one_thing"), [(0.03, True), (0.09, False)])
def test_a_head_belongs_to_its_bottle_and_what_stands_on_a_flat_top_does_not(neck, one_thing):
    def track(low, high, radius_at):
        heights, turns = np.meshgrid(np.arange(low, high, 0.004), np.linspace(math.pi, math.tau, 30))
        radii = radius_at(heights)
        points = np.column_stack([(radii * np.cos(turns)).flat, (radii * np.sin(turns)).flat, heights.flat])
        sight = Sight.of_cloud(points - (0, 0, low), np.array([0.0, -0.8, 0.4]))
        return Track.begun("", Scan((sight,)), shift(z=low), (0.5, 0.5, 0.5))

    body = track(0.0, 0.19, lambda z: np.interp(z, (0.11, 0.17), (0.045, neck / 2)))
    head = track(0.19, 0.26, lambda z: np.full_like(z, 0.03))
    assert not is_head(head, body, ["plum"])
    for chance, joins in ((0.001, one_thing), (0.03, False)):
        view = View(0, Box("", 0, 0, 30, 30), 900, 0.0, 0.002, 0.0, (Score("plum", chance),))
        assert is_head(replace(head, item=replace(head.item, views=(view,))), body, ["plum"]) == joins


def test_fragments_merge_when_what_parted_them_is_seen_past():
    front, behind = standing("milk_carton", COUNTER, 0.0, -0.15), standing("cereal_box", COUNTER, 0.0, 0.0, math.pi / 2)
    finder = Finder().look(world_of(front, behind), back=1.2).look(world_of(front, behind), aside=0.9)
    assert len(finder.items) == 2 and np.quantile(outside(behind, finder.at(behind)), 0.9) < 0.005


@pytest.mark.parametrize("offset", [(0.0, -0.05, 0.0), (0.12, 0.0, math.pi / 2)])
def test_a_low_thing_that_touches_a_tall_one_is_not_swallowed(offset):
    box, carrot = standing("cereal_box", COUNTER, yaw=math.pi / 2), standing("carrot", COUNTER, *offset)
    finder = Finder().look_round(world_of(box, carrot))
    assert len(finder.items) == 2 and finder.at(box) is not finder.at(carrot)


def test_an_open_vessel_is_a_place_and_what_lies_in_it_another_instance():
    pot = standing("pot", COUNTER)
    onion = replace(standing("onion", COUNTER), pose=pot.pose @ shift(0.02, 0.07, 0.008))
    finder = Finder().look(world_of(pot, onion), back=0.4).look(world_of(pot, onion), aside=0.3, back=0.4)
    vessel, true = finder.at(pot), MAP.kinds["pot"].cavity
    assert (vessel.shape.cavity.radius, vessel.shape.cavity.rim) == pytest.approx((true.radius, true.rim), abs=0.005)
    assert region_of(BARE, finder.belief.world, finder.at(onion).name).name == vessel.name and len(finder.items) == 2
    assert not finder.cleared(vessel.name), "its near side has not shown"


def test_a_guess_rules_nothing_out_and_other_views_do():
    box, tomato = standing("milk_carton", COUNTER, 0.0, -0.1), standing("tomato", COUNTER, 0.0, -0.033)
    hiding, empty = (Finder(named=True).look(world_of(*things), back=0.9) for things in ((box, tomato), (box,)))
    assert len(hiding.items) == 1 and not hiding.cleared() and not empty.cleared()
    for aside in (-0.8, 0.8):
        empty.look(world_of(box), aside)
        hiding.look(world_of(box, tomato), aside)
    assert empty.cleared() and len(empty.items) == 1
    assert hiding.at(box).shape.size[:2].max() < 0.09 and len(hiding.items) > 1
    assert len(hiding.look(world_of(tomato)).items) == 1 and hiding.at(tomato), "the glimpses from both sides merge"


def test_a_thing_on_the_floor_is_an_instance():
    box = replace(standing("cereal_box", COUNTER), pose=upright(3.9, -0.5, 0.0, 0.3))
    finder = Finder(MAP).look(world_of(box), target=(3.9, -0.5, 0.1), back=2.2)
    assert np.quantile(outside(box, finder.at(box)), 0.9) < 0.015


def test_a_known_kind_that_was_missed_waits_and_then_gives_way():
    world = world_of(standing("milk_carton", COUNTER))
    finder = Finder(MAP).look(world)
    assert not finder.items and finder.coverage.is_unexplained(COUNTER)
    finder.look(world, aside=0.3).look(world, aside=-0.3)
    assert list(finder.items) == ["object_1"]
    assert list(finder.look(world, labels=True).items) == ["milk_carton"]
    assert list(finder.belief.sightings) == ["milk_carton"] and not finder.coverage.is_unexplained(COUNTER)


@pytest.mark.parametrize("extents", [(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0.1), (0.05, 0.05, 0)])
def test_a_point_a_line_and_a_sheet_have_shapes_too(extents):
    points = np.random.default_rng(0).random((40, 3)) * extents + (1.0, 0.0, 0.51)
    shape, pose = completed(points, np.array([0.0, 0.0, 1.2]), 0.5)
    assert np.median(shape_of(shape.solids).gaps(points, 1.0, pose)) < 0.002

"""Needs against instances, in the toy kitchen. The views' scores are the input here: no model is asked."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from toy_models import Scripted
from toy_world import ToyCoverage, ToyWorld, toy_map

from eafg.goals import check_understood
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.domain.bundled import PREDICATES
from eafg_core.errors import InputError
from eafg_core.evidence.bindings import Grounding, kinds_of
from eafg_core.evidence.household import least_size
from eafg_core.evidence.instances import phrases_for, phrases_of, with_names
from eafg_core.evidence.layout import layout_of
from eafg_core.evidence.matching import Match
from eafg_core.evidence.recognition import ERROR_RATE
from eafg_core.evidence.requirements import ANY_SIZE, review, with_least_sizes
from eafg_core.executive.state_estimator import StateEstimator
from eafg_core.perception.frame import Box
from eafg_core.perception.instances.crops import Crop, is_worth_naming
from eafg_core.perception.shape_completion import UNSEEN_TOP
from eafg_core.perception.sought_shapes import UNKNOWN_KIND, kinds_named
from eafg_core.perception.stencils import is_thin, shapes_in
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Assessment, Binding, Need, Rejection, Requirements, RequirementsRequest, Verdict
from eafg_core.world.kinds import Kind
from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture, Effect, Grip, Plan, Step
from eafg_core.world.solids import GREY, Solid, hull
from eafg_core.world.state import Item, WorldState, regions_named
from eafg_core.world.transforms import shift
from eafg_core.world.views import Score, View

FETCH = "put the mustard on the side counter"
BOTTLE, BALL, BOWL, POT = (0.09, 0.06, 0.19), (0.07, 0.07, 0.07), (0.2, 0.2, 0.08), (0.28, 0.28, 0.18)
DOME = (0.1, 0.0), (0.05, 0.08)
"""An upturned bowl: its half widths, and their heights."""
MUSTARD, APPLE = {"mustard": 0.999}, {"apple": 0.999}
MAYBE, FAINT = {"ketchup": 0.55, "mustard": 0.4}, {"ketchup": 0.9, "mustard": 0.08}


def shape(size, colour=GREY, form="box", traits=()):
    if size is DOME:
        return Kind("", (hull(np.array([(x * s, y * s, z) for s, z in DOME for x in (-1, 1) for y in (-1, 1)])),))
    return Kind("", (Solid(form, size, shift(z=size[2] / 2), colour),), frozenset(traits))


def views(names, asked=(), hidden=0.0, bearings=(0.0, 1.5)):
    scores = sorted((dict.fromkeys(asked, 1e-7) | names).items(), key=lambda pair: -pair[1]) if names else ()
    box, scored = Box("", 100, 100, 299, 299), tuple(Score(*score) for score in scores)
    return tuple(View(index, box, 30000, hidden, 0.0008, bearing, scored) for index, bearing in enumerate(bearings))


def fit(need, size, names, seen=None, **looks):
    item = Item("object_1", "", shift(), shape(size, **looks), seen or views(names, phrases_of(need)))
    return Grounding(toy_map(), Requirements((need,)), WorldState({item.name: item})).match(need, item)


class Unknown(ToyWorld):
    """Each thing is a place, a size, and its names: at first, and after each closer look or reach for it."""

    def __init__(self, *things, colours=(), traits=(), **faults):
        super().__init__({}, **faults)
        self.map, self.names, self.asked = replace(self.map, kinds={}), {}, ()
        items = {}
        for index, (place, size, *names) in enumerate(things):
            label, region = f"object_{index + 1}", regions_named(self.map, self.truth.world, place)[0]
            pose = region.pose @ shift(0.3 * (index % 3 - 1) * region.size[0])
            items[label], self.names[label] = (
                Item(label, "", pose, shape(size, *colours[index : index + 1], traits=traits)),
                names,
            )
        self.truth = replace(self.truth, world=replace(self.truth.world, items=items))

    def run(self, goal, *args, **options):
        return super().run(goal, *args, open_vocabulary=True, **options)

    def plan(self, request):
        label, predicate = request.subgoal.args[0], request.subgoal.predicate
        if label not in self.names or label in self.unreachable:
            return super().plan(request)
        world, home = request.belief.world, self._home(request.belief.world, label)
        steps = [*self._opening(world, self.map.regions[home].doors), Step(literal("near", label), Grip(0))]
        steps += self._look(home)
        if predicate in ("on", "in"):
            pose = regions_named(self.map, world, request.subgoal.args[1])[0].pose
            puts = Effect(puts=replace(world.items[label], pose=pose))
            steps += [Step(literal("move", label), Grip(0), puts), Step(literal("look", home), Capture())]
        return Plan(tuple(steps))

    def execute(self, plan, known=None):
        for label in (step.action.args[0] for step in plan.steps if step.action.predicate == "near"):
            self.names[label] = self.names[label][1:] or self.names[label]
        return super().execute(plan, known)

    def detect(self, frame):
        asked = [phrase for e in self.of(events.RequirementsFrozen) for phrase in phrases_for(self.map, e.requirements)]
        found = super().detect(frame)
        seen = (replace(d, item=replace(d.item, views=views(self.names[d.item.name][0], asked))) for d in found.objects)
        return replace(found, objects=tuple(seen))

    def looks(self):
        return [attempt.subgoal for attempt in self.attempts("evidence")]


@pytest.mark.parametrize("gate", ["audited", "paper", "off"])
def test_the_instance_whose_views_say_yes_is_fetched(gate):
    world = Unknown(("cooler", BALL, APPLE), ("press", BOTTLE, MUSTARD))
    end = world.run(FETCH, gate)
    assert end.outcome == "completed"
    assert {fact for fact in world.facts if "side_counter" in fact} == {"on(object_2, side_counter)"}


def test_a_halt_states_the_size_and_the_rate_of_error():
    world = Unknown(("cooler", BALL, APPLE))
    end = world.run(FETCH)
    assert (end.outcome, end.cause, end.in_doubt) == ("halted", Cause.OBJECT_ABSENT, ())
    assert any(str(ERROR_RATE) in said and "object_1 (apple)" in said for said in end.assumptions)
    assert any(f"mustard measures at least {100 * least_size('mustard')[0]:.3g} by" in said for said in end.assumptions)
    sought = {e.request.sought for e in world.of(events.PlanAsked) if e.request.subgoal.predicate == "inspected"}
    assert [kinds_named(world.map, names)[0].size for names in sought] == [pytest.approx(least_size("mustard"), 0.06)]


def test_a_promising_instance_is_looked_at_before_any_other_store():
    world = Unknown(("cooler", BOTTLE, MAYBE, MUSTARD))
    assert world.run(FETCH).outcome == "completed"
    assert world.looks() == ["inspected(cooler)", "seen_closer(object_1)"]


def test_a_doubtful_instance_is_looked_at_only_when_a_halt_depends_on_it():
    found = Unknown(("cooler", BOTTLE, FAINT), ("bin", BOTTLE, MUSTARD))
    assert found.run(FETCH).outcome == "completed"
    assert "seen_closer(object_1)" not in found.looks()
    absent = Unknown(("cooler", BOTTLE, FAINT, {"ketchup": 0.999}))
    assert absent.run(FETCH).outcome == "halted"
    assert absent.looks().index("seen_closer(object_1)") == len(absent.looks()) - 1
    assert not absent.open_doors


@pytest.mark.parametrize("unreachable", [(), ("object_1",)])
def test_a_doubt_that_no_look_settles_is_inconclusive(unreachable):
    world = Unknown(("cooler", BOTTLE, MAYBE), ("press", BALL, APPLE), unreachable=unreachable)
    end = world.run(FETCH)
    assert (end.outcome, end.cause, end.in_doubt) == ("inconclusive", Cause.UNSURE_MATCH, ("object_1",))
    assert "object_1 (ketchup 0.55 or mustard 0.4)" in end.reason
    assert 1 <= world.planned().count("seen_closer(object_1)") <= 6


@pytest.mark.parametrize("better", [{"ketchup": 0.999}, FAINT])
def test_a_yes_that_a_better_view_takes_back_is_not_fetched(better):
    world = Unknown(("cooler", BOTTLE, MUSTARD, better), ("bin", BOTTLE, MUSTARD))
    assert world.run(FETCH).outcome == "completed"
    assert {fact for fact in world.facts if "side_counter" in fact} == {"on(object_2, side_counter)"}
    assert world.attempts("task")[0].cause is Cause.UNSURE_MATCH


def test_the_model_may_bind_what_is_unsure_and_not_what_is_ruled_out():
    said = Assessment(Verdict.READY, bindings=(Binding("mustard", "object_1"),))
    assert Unknown(("cooler", BOTTLE, MAYBE)).run(FETCH, reasoner=Scripted(assess=[said])).outcome == "completed"
    assert Unknown(("cooler", BALL, APPLE)).run(FETCH, reasoner=Scripted(assess=[said])).outcome == "halted"


def test_a_rejection_makes_for_no_halt():
    said = Assessment(Verdict.HALT, rejections=(Rejection("mustard", "object_1", "it is red"),))
    end = Unknown(("cooler", BOTTLE, MAYBE)).run(FETCH, reasoner=Scripted(assess=[said]))
    assert (end.outcome, end.cause) == ("inconclusive", Cause.UNSURE_MATCH)


@pytest.mark.parametrize(
    ("size", "names", "unreachable", "outcome"),
    [
        (DOME, {"bowl": 0.999}, (), "halted"),
        (DOME, {"bowl": 0.999}, ("object_1",), "inconclusive"),
        (BOWL, {"bowl": 0.999}, (), "inconclusive"),
        ((0.14, 0.12, 0.24), {"jug": 0.36, "oven mitt": 0.14}, (), "inconclusive"),
        (POT, {"hat": 0.1, "melon": 0.1}, (), "inconclusive"),
        (DOME, {"jug": 0.999}, (), "inconclusive"),
        (BOWL, {"cereal": 0.12, "cracker": 0.12, "sugar": 0.1}, ("object_1",), "halted"),
        (DOME, {"bowl": 0.2, "hat": 0.1, "melon": 0.1}, ("object_1",), "inconclusive"),
        (POT, {"pot": 0.999}, (), "inconclusive"),
        ((0.2, 0.2, 0.02), {"plate": 0.999}, ("object_1",), "halted"),
        ((0.2, 0.07, 0.28), {"cereal": 0.999}, ("object_1",), "halted"),
    ],
)
def test_what_could_hold_or_cover_the_thing_forbids_a_halt_until_it_is_lifted(size, names, unreachable, outcome):
    world = Unknown(("larder", size, names), unreachable=unreachable)
    end = world.run("pick up the lemon")
    assert end.outcome == outcome
    assert ("seen_under(object_1)" in world.looks()) == (size is DOME and "bowl" in names)
    assert ("may hold or cover" in end.reason) == (end.in_doubt == ("object_1",)) == (outcome == "inconclusive")


@pytest.mark.parametrize(("chance", "looked"), [(0.008, False), (0.05, True)])
def test_with_no_halt_to_be_had_only_what_may_be_the_thing_is_looked_at(chance, looked):
    thing = "larder", (0.13, 0.05, 0.05), {"banana": 0.3, "carrot": chance, "spoon": chance}
    world, whole = Unknown(thing, blind=("bench",)), Unknown(thing, blind=("bench",))
    with mock.patch("eafg_core.executive.state_estimator.with_surfaces_seen", lambda _map, _world, seen, _frame: seen):
        assert world.run("pick up the spoon").outcome == whole.run("pick up the carrot").outcome == "inconclusive"
    assert ("seen_closer(object_1)" in world.looks()) == looked
    assert "seen_closer(object_1)" in whole.looks()


def test_a_place_that_noise_hides_is_planned_for_once_more_with_a_longer_mean():
    world = Unknown(blind=("bench",))
    frame = replace(world.observe(), depth=np.random.default_rng(0).normal(1, 0.002, (48, 64)).astype(np.float32))
    with (
        mock.patch.object(world, "observe", lambda: frame),
        mock.patch.object(ToyCoverage, "hiding", lambda *_: np.ones(1), create=True),
    ):
        assert world.run("pick up the lemon").outcome == "inconclusive"
    asked = [e.request for e in world.of(events.PlanAsked) if str(e.request.subgoal) == "inspected(bench)"]
    gains = [round(frame.steady.doubt / request.depth_doubt) for request in asked if not request.plain]
    assert gains and gains == [2, 6] * (len(gains) // 2)


@pytest.mark.parametrize("name", ["mug", "box"])
def test_a_vessel_that_was_never_looked_into_forbids_a_halt(name):
    world = Unknown(("larder", (0.12, 0.09, 0.1), {name: 0.999}), traits=[UNSEEN_TOP])
    assert world.run("pick up the lemon").in_doubt == ("object_1",)
    assert world.looks()[-1] == "seen_closer(object_1)"


@pytest.mark.parametrize(("which", "label"), [("red", "object_2"), ("blue", "object_1"), ("left", "object_1")])
def test_colours_and_sides_tell_instances_apart(which, label):
    mug = ("larder", (0.1, 0.08, 0.09), {"mug": 0.999})
    world = Unknown(mug, mug, colours=[(0.1, 0.2, 0.8), (0.8, 0.1, 0.1)])
    assert world.run(f"put the {which} mug on the side counter").achieved == (f"on({label}, side_counter)",)


def test_a_soup_of_things_of_no_known_kind_ends_honestly():
    things = ("bench", POT, {"pot": 0.999}), ("cooler", (0.13, 0.06, 0.06), {"chicken leg": 0.999})
    end = Unknown(*things).run("make chicken soup")
    assert (end.outcome, end.cause) == ("failed", Cause.GOAL_UNREACHABLE)
    assert "no opening was seen" in end.reason


@pytest.mark.parametrize(
    ("need", "size", "names", "match"),
    [
        (Need("mustard"), BOTTLE, MUSTARD, Match.YES),
        (Need("mustard_bottle", which=("bottle",)), BOTTLE, {"mustard bottle": 0.999}, Match.YES),
        (Need("object_1"), BALL, APPLE, Match.NO),
        (Need("fruit"), BALL, APPLE, Match.UNSURE),
        (Need("bleach_bottle", which=("bleach",)), BOTTLE, {"bottle": 0.999}, Match.UNSURE),
        (Need("apple"), (0.3, 0.3, 0.3), APPLE, Match.UNSURE),
        (Need("apple"), (0.01, 0.01, 0.01), APPLE, Match.UNSURE),
        (Need("banana"), BOTTLE, {}, Match.UNSURE),
    ],
)
def test_an_instance_is_matched_by_its_scores_and_its_size(need, size, names, match):
    assert fit(need, size, names) is match


def test_what_is_far_lower_than_the_thing_is_a_no_unless_it_is_hidden_or_looks_like_it():
    need, flat, faint = Need("mustard", least_size=(0.1, 0.05, 0.045)), (0.12, 0.08, 0.018), {"sponge": 0.3}
    faint |= {"mustard": 0.01}
    assert fit(need, flat, faint) is Match.NO
    assert fit(need, (0.12, 0.08, 0.03), faint) is fit(need, flat, MAYBE) is Match.UNSURE
    assert fit(need, flat, faint, views(faint, hidden=0.3)) is Match.UNSURE


def test_a_store_stays_open_between_closer_looks_into_it():
    thing = "cooler", BOTTLE, FAINT, {"ketchup": 0.999}
    world = Unknown(thing, thing)
    assert world.run(FETCH).outcome == "halted" and not world.open_doors
    assert world.planned().count("closed(cooler_door)") == 2


def test_without_scores_only_a_shape_that_cannot_be_the_kind_is_a_no():
    carrot, kettle = Need("carrot", ("carrot",)), (0.16, 0.16, 0.22)
    assert fit(carrot, kettle, {}, form="cylinder") is Match.NO
    assert fit(carrot, kettle, {}, form="cylinder", traits=["clump"]) is Match.UNSURE
    for size in ((0.15, 0.038, 0.038), (0.038, 0.038, 0.15), (0.15, 0.114, 0.038)):
        assert fit(carrot, size, {}) is Match.UNSURE
    tip = (0.04, 0.03, 0.03)
    assert fit(carrot, tip, {}) is Match.NO
    assert fit(carrot, tip, {}, views({}, hidden=0.4)) is Match.UNSURE
    assert fit(carrot, tip, {}, views({}, bearings=(0.0, 3.1))) is Match.UNSURE
    assert fit(Need("milk", ("milk_carton",)), (0.21, 0.14, 0.2), {}) is Match.UNSURE


@pytest.mark.parametrize("name", list(toy_map().kinds))
def test_a_kind_without_its_marker_is_never_ruled_out(name):
    item = Item("object_1", "", shift(), replace(toy_map().kinds[name], name="", cavity=None), views({}))
    need = Need(name, (name,))
    assert Grounding(toy_map(), Requirements((need,)), WorldState({item.name: item})).match(need, item) is Match.UNSURE


@pytest.mark.parametrize(("pixel_size", "worth"), [(0.0015, True), (0.003, False)])
def test_a_near_view_is_named_once_it_counts_as_another_side(pixel_size, worth):
    old, new = (replace(view, pixel_size=pixel_size) for view in views(APPLE, bearings=(0.0, np.radians(30))))
    assert is_worth_naming(new, [Crop(old, np.zeros((1, 1, 3), np.uint8), frozenset())], ()) == worth


def test_a_least_size_is_the_least_that_the_list_and_the_model_give():
    def sized(need, complete=False):
        return with_least_sizes(Requirements((need,)), complete=complete, by_looks=not complete).needs[0]

    assert sized(Need("lemon", least_size=(0.5, 0.5, 0.02))).least_size == (*least_size("lemon")[:2], 0.02)
    assert max(sized(Need("zarf", least_size=(2.0, 2.0, 2.0))).least_size) < 0.2
    assert sized(Need("zarf")).least_size == ANY_SIZE
    for name in ("zarf", "knife"):
        assert is_thin(*kinds_named(toy_map(), kinds_of([sized(Need(name))])))
    assert kinds_named(toy_map(), kinds_of([sized(Need("lemon"), complete=True)])) == [UNKNOWN_KIND]
    assert kinds_named(replace(toy_map(), kinds={}), ()) == [UNKNOWN_KIND]
    faulty = Requirements((Need("zarf", least_size=(0.1, 0.0)),), ("holding(zarf)",))
    assert "three lengths" in review(toy_map(), PREDICATES, faulty)[1][0]


def test_a_least_size_is_searched_for_on_each_of_its_sides():
    shapes = shapes_in(*kinds_named(toy_map(), ["80x65x22 mm"]), toy_map().regions["bench"], 1.0)
    assert [each.size[2] for each in shapes] == pytest.approx([0.022, 0.065, 0.08], rel=0.05)


def test_the_crops_of_what_a_closer_look_leaves_in_doubt_are_shown_once():
    model, crop = Scripted(), np.full((30, 20, 3), 200, np.uint8)
    with mock.patch.object(StateEstimator, "crops", lambda self, name: (crop, crop)):
        Unknown(("cooler", BOTTLE, MAYBE), ("press", BALL, APPLE)).run(FETCH, reasoner=model)
    shown = [each for asked in model.asked["assess"] for each in asked.pictures if each.caption.startswith("crops")]
    assert [(each.labels, each.image.max()) for each in shown] == [(("object_1",), 200)]


def test_listed_words_are_accepted_and_a_misspelling_is_refused():
    def check(thing):
        empty = replace(toy_map(), kinds={})
        check_understood(OfflineReasoner(), f"pick up the {thing}", empty, PREDICATES, (), open_vocabulary=True)

    for thing in ("mustard", "bleach bottle", "tomato soup can", "potted meat can", "tomato soup", "tennis ball"):
        check(thing)
    for thing in ("mustrd", "blech bottle", "apple banana"):
        with pytest.raises(InputError, match="does not understand"):
            check(thing)


@pytest.mark.parametrize(
    ("things", "every"),
    [
        ("the crackers", False),
        ("the canned tuna", False),
        ("all the crackers", True),
        ("the soup cans", True),
        ("the apples", True),
    ],
)
def test_a_plural_that_comes_in_a_package_is_one_object(things, every):
    request = RequirementsRequest(
        f"put {things} on the bench", layout_of(toy_map()), PREDICATES, (), open_vocabulary=True
    )
    assert [need.every for need in OfflineReasoner().requirements(request).requirements.needs] == [every]


def test_the_phrases_are_those_of_all_that_the_goal_names():
    needs = Need("red_mug_2", which=("red",), at=("larder",)), Need("lemon", at=("bowl",))
    assert phrases_for(toy_map(), Requirements(needs, unwanted=(Need("salt"),))) == ("mug", "lemon", "salt", "bowl")


def test_a_sentence_names_an_instance_once_and_never_within_a_literal():
    world = WorldState({"object_1": Item("object_1", "", shift(), shape(BALL), views(APPLE))})
    text = "holding(object_1) failed: object_12 hid object_1, and object_1 fell"
    assert with_names(text, world) == "holding(object_1) failed: object_12 hid object_1 (apple), and object_1 fell"

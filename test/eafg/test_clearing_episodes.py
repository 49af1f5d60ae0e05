"""A run halts only when the thing could be nowhere, in any pose. Where that can be seen, it does halt."""

import pytest

import eafg

ROOM = """
floor: [-2, -3, 3.5, 0.6]
start: {x: 0.9, y: -1.6}
kinds:
  key: {box: [0.045, 0.02, 0.006], colour: [0.7, 0.7, 0.3]}
  crate: {box: [0.2, 0.2, 0.2], colour: [0.5, 0.3, 0.1]}
  bottle: {cylinder: [0.065, 0.25], traits: [upright]}
fixtures:
  bench: {type: counter, at: [0.3, 0], size: [0.6, 0.6, 0.85]}
"""
WALL = "  wall: {type: wall, at: [0.5, 0.65], size: [5, 0.1, 2.5]}\n"
DRAWER = WALL + "  drawer: {type: drawer, at: [0.9, 0], size: [0.6, 0.6, 0.85]}\n"
SINK = WALL + "  sink: {type: sink, at: [1.0, 0], size: [0.8, 0.6, 0.85]}\n"
FRIDGE = WALL + "  fridge: {type: fridge, at: [1.0, 0], size: [0.8, 0.65, 1.97], shelves: [1.0, 0.65], hinge: right}\n"
COUNTERS = """\
  middle: {type: counter, at: [0.9, 0], size: [0.6, 0.6, 0.91]}
  right: {type: counter, at: [1.5, 0], size: [0.6, 0.6, 0.91]}
"""


@pytest.fixture
def run(tmp_path):
    def run(goal, fixtures, objects="", faults="", **options):
        (tmp_path / "scene.yaml").write_text(f"{ROOM}{fixtures}objects: {{{objects}}}\nfaults: {{{faults}}}")
        result = eafg.run(goal, scene=tmp_path / "scene.yaml", out=tmp_path / "run", seed=0, **options)
        assert not result.truth.collisions
        return result

    return run


def test_a_carton_that_lies_in_a_drawer_too_low_for_it_to_stand_is_found(run):
    result = run("pick up the milk", DRAWER, "milk: {kind: milk_carton, in: drawer, lying: true}")
    assert result.outcome == "completed" and "holding(milk)" in result.truth.facts


def test_a_carton_that_lies_under_the_rim_of_the_sink_is_found(run):
    result = run("place the milk carton in the sink", SINK, "milk: {kind: milk_carton, in: sink, lying: true}")
    assert result.outcome == "completed"


@pytest.mark.parametrize(("name", "opened"), [("milk", True), ("crate", False)])
def test_a_drawer_stays_shut_only_for_what_cannot_fit_in_it(run, name, opened):
    result = run(f"pick up the {name}", DRAWER)
    assert result.outcome == "halted" and ("inspected(drawer)" in result.truth.facts) == opened


@pytest.mark.parametrize(
    ("fixtures", "objects"),
    [
        (FRIDGE, "key: {in: fridge_shelf_2, at: [0, 0.55]}"),
        (DRAWER, "key: {in: drawer}"),
        (WALL, "cereal_box: {on: bench, at: [0, 0.15]}, key: {behind: cereal_box}"),
        (WALL, "cereal_box: {on: bench, at: [0, 0.15]}, key: {on: cereal_box}"),
    ],
    ids=["deep on a low shelf", "in a drawer", "behind a box", "on a box"],
)
def test_a_key_too_thin_for_depth_is_found(run, fixtures, objects):
    result = run("pick up the key", fixtures, objects)
    assert "holding(key)" in [subgoal.subgoal for subgoal in result.subgoals]


def test_a_key_that_the_detector_cannot_see_forbids_a_halt(run):
    result = run("pick up the key", WALL, "key: {on: bench}", "unmarked: [key]", detector="markers")
    assert (result.outcome, result.uninspected) == ("inconclusive", ("bench",))


@pytest.mark.parametrize("faults", ["", "depth_noise: 0.002, depth_holes: 0.05"])
def test_counters_with_no_wall_behind_them_are_cleared(run, faults):
    assert run("pick up the carrot", COUNTERS, faults=faults).outcome == "halted"


def test_what_hides_on_a_counter_with_no_wall_behind_it_is_found(run):
    result = run("pick up the carrot", COUNTERS, "cereal_box: {on: middle}, carrot: {behind: cereal_box}")
    assert result.outcome == "completed"


def test_the_top_of_a_bottle_under_a_low_shelf_is_seen_and_all_is_put_back(run):
    bottles = {"beer": 0.12, "cider": 0.25}
    objects = ", ".join(f"{name}: {{kind: bottle, in: fridge_shelf_2, at: [-0.2, {y}]}}" for name, y in bottles.items())
    result = run("pick up the carrot", FRIDGE, objects)
    assert result.outcome == "halted" and not result.side_effects
    assert {f"in({name}, fridge_shelf_2)" for name in bottles} <= set(result.truth.facts)


CUPBOARD = WALL + "  cupboard: {type: cabinet, at: [1.2, 0.27], size: [0.76, 0.33, 0.62], bottom: 1.08, hinge: both}\n"
CORNERED = (
    "cereal_box: {in: cupboard, at: [0.18, 0.23], yaw: 90}, milk_carton: {in: cupboard, at: [-0.1, 0.2]},"
    "salt_shaker: {in: cupboard, at: [0.2, 0.07]}"
)


def test_a_box_in_a_corner_is_slid_once_the_things_in_its_way_are_out_and_they_go_back(run):
    result = run("pick up the carrot", CUPBOARD, CORNERED)
    assert result.outcome == "halted" and not result.side_effects, result.reason
    assert {"in(milk_carton, cupboard)", "in(salt_shaker, cupboard)"} <= set(result.truth.facts)


def test_what_lies_4_mm_behind_such_a_box_is_found_and_not_bumped(run):
    result = run("pick up the carrot", CUPBOARD, CORNERED + ", carrot: {in: cupboard, at: [0.19, 0.283], yaw: 0}")
    assert result.missing == () and result.truth.collisions == 0, result.reason


@pytest.mark.parametrize(("unmarked", "outcome"), [("crate", "halted"), ("carrot", "inconclusive")])
def test_an_unmarked_thing_is_ruled_out_only_if_its_shape_cannot_be_the_carrot(run, unmarked, outcome):
    objects, faults = f"{unmarked}: {{on: bench}}", f"unmarked: [{unmarked}]"
    result = run("pick up the carrot", WALL, objects, faults, detector="markers")
    assert (result.outcome, bool(result.in_doubt)) == (outcome, outcome == "inconclusive")


def test_a_slim_box_is_ruled_out_of_a_low_shelf_in_noisy_depth_and_the_run_replays(run):
    result = run("pick up the gelatin", FRIDGE, faults="unknown: all, depth_noise: 0.002, depth_holes: 0.05")
    assert result.outcome == "halted" and any("gelatin measures at least" in said for said in result.assumptions)
    assert eafg.replay(result.folder).agrees


def test_a_knife_of_no_known_kind_is_never_ruled_out_by_depth(run):
    result = run("pick up the knife", WALL, faults="unknown: all", detector="markers")
    assert (result.outcome, result.cause) == ("inconclusive", "place_unseen") and "too thin for depth" in result.reason

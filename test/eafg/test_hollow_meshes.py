"""A mesh kind keeps its hollows, and is a container when it would hold water."""

import lathe
import numpy as np
import pytest
import trimesh

from eafg_core.perception.pose_estimation.signed_distance import bulk_of
from eafg_core.world.kinds import KindSpec


@pytest.fixture
def kind_of(tmp_path):
    def kind_of(mesh, **keys):
        mesh.export(tmp_path / "thing.stl")
        return KindSpec(mesh="thing.stl", **keys).build("thing", tmp_path)

    return kind_of


def is_solid_at(kind, *point):
    return any(solid.outside(np.array(point)) <= 0 for solid in kind.body)


def test_a_bowl_is_hollow_round_and_a_container(kind_of):
    bowl = kind_of(lathe.turned(lathe.BOWL))
    assert bowl.size == pytest.approx([0.16, 0.16, 0.06], abs=0.003)
    assert is_solid_at(bowl, 0.01, 0.01, 0.003) and not is_solid_at(bowl, 0.03, 0.03, 0.04)
    assert (bowl.cavity.radius, bowl.cavity.floor, bowl.cavity.rim) == pytest.approx((0.073, 0.006, 0.059), abs=0.005)
    assert (bowl.symmetry, bowl.traits) == (0, {"upright"})


def test_a_bowl_takes_up_its_inside_but_not_the_space_under_its_flare(kind_of):
    inside, under = bulk_of(kind_of(lathe.turned(lathe.BOWL))).gaps(np.array([[0, 0, 0.04], [0.068, 0, 0.005]]), 1.0)
    assert inside < 0 < under


def test_an_oblong_dish_takes_up_its_cavity(kind_of):
    boards = [((0.3, 0.1, 0.005), (0, 0, 0.0025))]
    boards += [((0.005, 0.1, 0.08), (x, 0, 0.04)) for x in (-0.1475, 0.1475)]
    boards += [((0.3, 0.005, 0.08), (0, y, 0.04)) for y in (-0.0475, 0.0475)]
    dish = kind_of(trimesh.util.concatenate([trimesh.creation.box(size).apply_translation(at) for size, at in boards]))
    inside, end = bulk_of(dish).gaps(np.array([[0, 0, 0.04], [0.11, 0, 0.04]]), 1.0)
    assert inside < 0 < end


def test_a_mug_has_its_origin_under_its_cavity_whatever_its_files(kind_of):
    mug = kind_of(lathe.mug())
    assert mug.cavity.radius == pytest.approx(0.037, abs=0.004)
    assert mug.radius == pytest.approx(0.076, abs=0.003) and mug.symmetry == 1


def test_only_what_opens_upward_is_a_container(kind_of):
    assert kind_of(lathe.turned(lathe.BOWL), rpy=(180, 0, 0)).cavity is None
    assert kind_of(lathe.banana()).cavity is None


def test_a_convex_mesh_stays_one_exact_solid(kind_of):
    block = kind_of(trimesh.creation.box((0.1, 0.05, 0.03)))
    assert (len(block.solids), block.symmetry, block.cavity) == (1, 2, None)
    assert block.size == pytest.approx([0.1, 0.05, 0.03])

from itertools import product

import pytest
import trimesh

from eafg_core.errors import InputError
from eafg_core.world.kinds import mesh_vertices


@pytest.mark.parametrize("form", ["stl", "stl_ascii"])
def test_an_stl_file_gives_its_corners(tmp_path, form):
    trimesh.creation.box((1.0, 0.5, 0.25)).export(path := tmp_path / "box.STL", form)
    assert set(map(tuple, mesh_vertices(path))) == set(product((-0.5, 0.5), (-0.25, 0.25), (-0.125, 0.125)))


def test_a_missing_mesh_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read the mesh .*box\.stl"):
        mesh_vertices(tmp_path / "box.stl")

import numpy as np
import pytest
import trimesh

from eafg_core.world.kinds import mesh_vertices


@pytest.mark.parametrize("form", ["stl", "stl_ascii"])
def test_an_stl_file_is_read_as_trimesh_reads_it(tmp_path, form):
    trimesh.creation.icosphere(1, 0.3).export(path := tmp_path / "ball.STL", form)
    assert np.array_equal(mesh_vertices(path), trimesh.load_mesh(path, process=False).vertices)

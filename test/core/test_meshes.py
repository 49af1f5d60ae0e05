from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

from eafg_core.errors import InputError
from eafg_core.world.meshes import read_mesh
from eafg_core.world.urdf import solids_of

# A textured tetrahedron with edges of 100 along the axes, placed twice. Its image is missing.
COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset>{unit}<up_axis>Z_UP</up_axis></asset>
<library_images><image id="image"><init_from>paint.png</init_from></image></library_images>
<library_effects><effect id="effect"><profile_COMMON>
  <newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
  <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
  <technique sid="common"><phong><diffuse><texture texture="sampler" texcoord="uv"/></diffuse></phong></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
<library_geometries><geometry id="shape"><mesh>
  <source id="xyz"><float_array id="numbers" count="12">0 0 0 100 0 0 0 100 0 0 0 100</float_array>
    <technique_common><accessor source="#numbers" count="4" stride="3">
      <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
    </accessor></technique_common></source>
  <vertices id="corners"><input semantic="POSITION" source="#xyz"/></vertices>
  <triangles count="4" material="paint"><input semantic="VERTEX" source="#corners" offset="0"/>
    <p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">
  <node><instance_geometry url="#shape"><bind_material><technique_common>
    <instance_material symbol="paint" target="#paint"/></technique_common></bind_material></instance_geometry></node>
  <node><translate>0 0 200</translate><instance_geometry url="#shape"/></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


@pytest.mark.parametrize("form", ["stl", "stl_ascii"])
def test_an_stl_file_gives_its_corners(tmp_path, form):
    trimesh.creation.box((1.0, 0.5, 0.25)).export(path := tmp_path / "box.STL", form)
    vertices, faces = read_mesh(path)
    assert set(map(tuple, vertices)) == set(product((-0.5, 0.5), (-0.25, 0.25), (-0.125, 0.125)))
    assert faces.shape == (12, 3)


@pytest.mark.parametrize("metres", [None, 1.0, 0.0254, 0.001, 1e-05])
def test_a_collada_collision_mesh_is_in_its_own_unit_times_the_urdfs_scale(tmp_path, metres):
    (tmp_path / "arm.DAE").write_text(COLLADA.format(unit=f'<unit name="own" meter="{metres}"/>' if metres else ""))
    mesh = '<collision><geometry><mesh filename="arm.DAE" scale="2 1 1"/></geometry></collision>'
    [solid] = solids_of(ElementTree.fromstring(f'<robot><link name="arm">{mesh}</link></robot>'), tmp_path)["arm"]
    assert np.ptp(solid.vertices, axis=0) == pytest.approx(np.array([200, 100, 300]) * (metres or 1.0))


@pytest.mark.parametrize(("name", "content"), [("gone.stl", None), ("empty.stl", ""), ("cut.dae", COLLADA[:900])])
def test_a_missing_or_damaged_mesh_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"cannot read the mesh .*{name}"):
        read_mesh(tmp_path / name)

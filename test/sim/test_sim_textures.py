"""Meshes as the camera shows them, and the files that they come from."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from scripted_robot import scene_with, scripted
from textured_shapes import kinds_in, written

from eafg_core.disk_cache import cached_arrays
from eafg_core.errors import InputError
from eafg_core.perception.frame import Intrinsics
from eafg_core.world.decomposition import convex_pieces
from eafg_core.world.kinds import KindSpec
from eafg_core.world.resting import centre_of_mass
from eafg_core.world.solids import box
from eafg_core.world.transforms import shift, transform
from eafg_sim import load_scene
from eafg_sim.assets.mesh_files import surfaces_of
from eafg_sim.camera.rasterizer import Renderer
from eafg_sim.gazebo.support_points import with_feet

LENS = Intrinsics(500.0, 500.0, 99.5, 99.5)
FACING_Y = transform(rpy=(-np.pi / 2, 0.0, 0.0))
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
UNKNOWN = {"unknown": "all"}


def picture(folder, distance=0.5, **spec):
    """Of a kind that is 0.1 high, from -y, before a wall."""
    built = KindSpec(**spec).built("thing", folder)
    surfaces = [surface for mesh in built.meshes for surface in surfaces_of(mesh, strict=True)]
    renderer = Renderer([[box((-9, 1, -9), (9, 2, 9))], built.primitives], [[], surfaces])
    camera = shift(0.0, -distance, 0.05) @ FACING_Y
    return renderer.render(np.array([np.eye(4)] * 2), np.ones(2, np.bool_), camera, LENS, (200, 200))


def cube(image):
    """With the image upright on its side that faces -y, and far from its file's origin."""
    mesh = trimesh.creation.box((0.1, 0.1, 0.1))
    material = trimesh.visual.material.SimpleMaterial(Image.fromarray(image), diffuse=(255, 255, 255))
    mesh.visual = trimesh.visual.TextureVisuals(mesh.vertices[:, ::2] * 10 + 0.5, material=material)
    return mesh.apply_translation((0.3, -0.2, 0.7))


def hue(colour):
    return tuple(colour > 0.5 * colour.max())


@pytest.mark.parametrize("name", ["cube.obj", "cube.glb"])
def test_a_texture_shows_upright_and_unmirrored_unless_a_colour_is_given(tmp_path, name):
    cube(QUARTERS.repeat(16, axis=0).repeat(16, axis=1)).export(tmp_path / name)
    colour, depth, owners = picture(tmp_path, mesh=name)
    for row, column in np.ndindex(2, 2):
        assert hue(colour[72 + 55 * row, 72 + 55 * column]) == hue(QUARTERS[row, column])
    assert np.allclose(depth[owners == 1], 0.45) and np.count_nonzero(owners == 1) == 112**2
    painted = picture(tmp_path, mesh=name, colour=(1, 0, 1))[0]
    assert {hue(pixel) for pixel in painted[owners == 1][::97]} == {(True, False, True)}


def test_a_far_texture_is_averaged_and_not_sampled(tmp_path):
    noise = np.random.default_rng(0).integers(0, 2, (512, 512, 1)).repeat(3, axis=2).astype(np.uint8) * 255
    cube(noise).export(tmp_path / "cube.obj")
    colour, _, owners = picture(tmp_path, 1.5, mesh="cube.obj")
    assert colour[owners == 1].std() < 15


@pytest.mark.parametrize("name", ["ball.ply", "ball.glb", "ball.obj"])
@pytest.mark.parametrize("inside_out", [False, True])
def test_a_ball_with_vertex_colours_has_a_spheres_depth_and_smooth_shading(tmp_path, name, inside_out):
    ball = trimesh.creation.icosphere(2, 0.05)
    ball.faces = ball.faces[:, ::-1] if inside_out else ball.faces
    ball.visual.vertex_colors = (0, 250, 0)
    ball.export(tmp_path / name)
    colour, depth, owners = picture(tmp_path, mesh=name)
    rows, columns = np.nonzero(owners == 1)
    rays = np.column_stack([(columns - 99.5) / 500, (rows - 99.5) / 500, np.ones(len(rows))])
    radii = np.linalg.norm(rays * depth[rows, columns, None] - (0, 0, 0.5), axis=1)
    assert radii.min() > 0.049 and radii.max() < 0.0501 and depth[100, 100] < 0.452
    across = colour[100, 65:135].astype(int)
    assert not across[:, ::2].any() and np.ptp(across[:, 1]) > 20 and np.abs(np.diff(across[:, 1])).max() <= 3


def test_each_material_and_each_part_keeps_its_colour_and_its_place(tmp_path):
    halves = [cube(QUARTERS[:1, n : n + 1].repeat(4, axis=0).repeat(4, axis=1)) for n in range(2)]
    trimesh.Scene([halves[0], halves[1].apply_translation((0.1, 0, 0))]).export(tmp_path / "two.glb")
    cap = {"box": [0.02, 0.02, 0.02], "at": [0, -0.06, 0.05], "colour": [0, 0, 1]}
    colour = picture(tmp_path, parts=[{"mesh": "two.glb", "rpy": [0, 0, 180]}, cap])[0]
    assert [colour[100, column].argmax() for column in (50, 100, 150)] == [1, 2, 0]


@pytest.mark.parametrize(
    ("lost", "message"),
    [("*.png", r"texture .*\.png, which is missing"), ("*.mtl", r"material file .*\.mtl, which is missing")],
)
def test_an_unknown_kind_needs_its_files_and_a_known_one_is_drawn_without(tmp_path, lost, message):
    kinds = kinds_in(tmp_path, "soup_can")
    next((tmp_path / "soup_can").glob(lost)).unlink()
    with pytest.raises(InputError, match=rf"line \d+: kinds.soup_can: .*{message}"):
        scene_with(tmp_path, kinds=kinds, faults=UNKNOWN)
    assert scene_with(tmp_path, kinds=kinds).appearances["soup_can"].surfaces[0].texture.size == 3
    kinds["soup_can"]["colour"] = [1, 0, 0]
    assert "soup_can" in scene_with(tmp_path, kinds=kinds, faults=UNKNOWN).true_map.kinds


@pytest.mark.parametrize("spelt", ["C:\\scans\\{}", "-s 1 1 1 -clamp on {} ", "./{}"])
def test_a_texture_is_found_as_other_programs_name_it_and_a_damaged_one_is_refused(tmp_path, spelt):
    kinds = kinds_in(tmp_path, "sugar_box")
    material, texture = (next((tmp_path / "sugar_box").glob(pattern)) for pattern in ("*.mtl", "*.png"))
    material.write_text(material.read_text().replace(texture.name, spelt.format(texture.name)))
    scene = scene_with(tmp_path, kinds=kinds, faults=UNKNOWN)
    assert np.array_equal(scene.appearances["sugar_box"].surfaces[0].texture, Image.open(texture))
    texture.write_bytes(texture.read_bytes()[:200])
    with pytest.raises(InputError, match="which cannot be read"):
        scene_with(tmp_path, kinds=kinds, faults=UNKNOWN)


def test_the_folder_of_meshes_is_named_once_and_a_file_that_extends_may_name_another(tmp_path):
    written(tmp_path / "mine" / "My Scans", "soup_can")
    shop, mine = tmp_path / "shop.yaml", tmp_path / "mine" / "mine.yaml"
    shop.write_text("extends: kitchen\nmesh_folder: scans\nkinds: {tin: {mesh: soup_can/textured.obj}}")
    mine.write_text("extends: ../shop.yaml\nmesh_folder: My Scans")
    assert load_scene(mine, 0).map.kinds["tin"].size == pytest.approx((0.065, 0.065, 0.102))
    with pytest.raises(InputError, match=r"shop.yaml, line 2: mesh_folder: there is no folder .*scans"):
        load_scene(shop, 0)
    mine.write_text("extends: ../shop.yaml\nmesh_folder: .")
    with pytest.raises(InputError, match=r"kinds.tin: .*there is no folder .*mine/soup_can"):
        load_scene(mine, 0)


def test_a_dense_convex_scan_gets_a_plain_hull_that_is_true_to_it():
    ball = trimesh.creation.icosphere(4, 0.04)
    (piece,) = convex_pieces(ball.vertices, ball.faces)
    assert len(piece.vertices) < len(ball.vertices) / 5 and piece.outside(ball.vertices).max() < 0.00051


def test_a_slow_result_is_computed_once_and_again_if_its_file_is_damaged_or_cannot_be_written(tmp_path, monkeypatch):
    arrays, calls = [np.full((n, 3), float(n)) for n in range(12)], []

    def ask(key):
        found = cached_arrays("pieces", key, lambda: calls.append(key) or arrays)
        assert len(found) == len(arrays) and all(map(np.array_equal, found, arrays))
        return len(calls)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert [ask(b"a"), ask(b"a")] == [1, 1]
    (stored,) = tmp_path.glob("eafg/pieces/*")
    stored.write_bytes(stored.read_bytes()[:300])
    assert [ask(b"a"), ask(b"a"), ask(b"b")] == [2, 2, 3]
    monkeypatch.setenv("XDG_CACHE_HOME", str(stored))
    assert ask(b"a") == 4


def test_the_judge_holds_an_unknown_bottle_at_its_true_width(tmp_path):
    objects = {"mustard_bottle": {"on": "right_counter", "at": [0, 0.1]}, "pot": None, "pot_lid": None}
    scene = scene_with(tmp_path, kinds=kinds_in(tmp_path, "mustard_bottle"), objects=objects, faults=UNKNOWN)
    with scripted(scene) as script:
        script.take("mustard_bottle", 0.07)
        assert "holding(mustard_bottle)" in script.facts
        assert script.robot.state().width == pytest.approx(0.058, abs=0.002)


@pytest.mark.parametrize("yaw", range(0, 90, 10))
def test_a_long_thing_that_lies_askew_in_its_file_has_feet_all_round_its_centre_of_mass(tmp_path, yaw):
    stick = trimesh.creation.capsule(0.15, 0.015, (8, 8), transform(rpy=(0.0, np.pi / 2, np.radians(yaw))))
    stick.export(tmp_path / "stick.stl")
    kind = KindSpec(mesh="stick.stl").build("stick", tmp_path)
    feet = [solid.pose[:2, 3] for solid in with_feet(kind, centre_of_mass(kind), np.eye(4)) if solid not in kind.body]
    for angle in np.radians(range(0, 360, 5)):
        assert max((feet - centre_of_mass(kind)[:2]) @ (np.cos(angle), np.sin(angle))) > 0.005

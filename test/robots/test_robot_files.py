"""Reading robot files, with their URDF or xacro."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from eafg_core.errors import InputError
from eafg_core.world.robot import load_robot
from eafg_core.world.solids import coarse_hull

ORIGIN = (0.0, 0.0, 0.0)


def test_a_robot_with_no_torso_and_no_head_drives_only_its_arm(variant):
    robot = load_robot(variant())
    assert robot.driven == tuple(robot.at_rest(ORIGIN).joints) == ("pan", "lift", "elbow", "roll", "flex", "twist")
    assert robot.aimed_by == "base"
    assert robot.camera_pose(robot.at_rest(ORIGIN))[:3, 2] == pytest.approx([np.cos(0.65), 0, -np.sin(0.65)])


def test_xacro_is_expanded_with_the_arguments_and_the_frames(variant):
    robot = load_robot(variant("arguments: {shoulder_height: 0.9}"))
    poses = robot.link_poses(robot.at_rest(ORIGIN))
    assert poses["pan_link"][2, 3] == pytest.approx(0.9)
    assert np.linalg.inv(poses["twist_link"]) @ poses["tool"][:, 3] == pytest.approx([0.12, 0, 0, 1])
    assert '<link name="tool"' in robot.urdf and "xacro:" not in robot.urdf


def test_packages_are_found_in_a_sourced_workspace(variant, tmp_path, monkeypatch):
    share = tmp_path / "install/share/porter_description"
    share.mkdir(parents=True)
    (tmp_path / "porter.urdf.xacro").rename(share / "body.xacro")
    include = '<xacro:include filename="$(find porter_description)/body.xacro"/>'
    (share / "all.xacro").write_text(f'<robot name="p" xmlns:xacro="http://www.ros.org/wiki/xacro">{include}</robot>')
    file = variant("urdf: package://porter_description/all.xacro")
    with pytest.raises(InputError, match="line 2: urdf: cannot find the package 'porter_description'"):
        load_robot(file)
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{tmp_path / 'other'}:{tmp_path / 'install'}")
    assert "twist" in load_robot(file).joints


def test_an_extending_file_merges_and_finds_the_urdf_from_the_file_that_named_it(variant, tmp_path):
    variant()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/slow.yaml").write_text("Extends: ../robot.yaml\nBase: {Speed: 0.1}\ncamera: {rpy: null}")
    spec = load_robot(tmp_path / "elsewhere/slow.yaml").spec
    assert (spec.base.type, spec.base.speed, spec.camera.rpy, spec.camera.focal) == ("differential", 0.1, ORIGIN, 320)


def test_without_an_srdf_only_joined_rigid_and_listed_links_may_touch(variant):
    harmless = load_robot(variant("harmless: {flex_link: elbow_link}")).harmless
    for pair in ("mast column", "pan_link column", "lift_link pan_link", "elbow_link flex_link"):
        assert frozenset(pair.split()) in harmless
    for pair in ("lift_link column", "twist_link mast", "roll_link lift_link"):
        assert frozenset(pair.split()) not in harmless


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("base: {type: ackermann}", "line 2: base.type: .*differential"),
        ("torso: lfit", "line 2: torso: unknown joint 'lfit'. Did you mean 'lift'"),
        ("torso: right_finger", "right_finger only mimics left_finger"),
        ("parked: {elbow: 1}", "elbow is already named under arm"),
        ("arm: {joints: [lift, pan, elbow, roll, flex, twist]}", "arm.joints: these must lead in order to tool"),
        ("arm: {carry: [0, 0]}", "arm.carry: needs 6 positions"),
        ("arm: {carry: [0, 85, 0, 0, 0, 0]}", "lift goes from -1.800 to 1.800, not to 85"),
        ("arm: {reach: 110}", "arm.reach"),
        ("gripper: {pads: [mast, left_finger_link]}", "mast must be a link of the hand"),
        ("gripper: {positions: [0.045, 0]}", "check tool, positions and width"),
        ("frames: {tool: {rpy: [1.57, 0, 0]}}", "check tool, positions and width"),
        ("frames: {tool: {parent: palm}}", "line 2: frames.tool: unknown link 'palm'"),
        ("frames: {mast: {parent: column}}", "already has a link 'mast'"),
        ("camera: {link: elbow_link}", "elbow_link is on no head"),
        ("camera: {range: [5, 0.3]}", "the least depth comes first"),
        ("harmless: {mast: [colum]}", "unknown link 'colum'"),
        ("arguments: {shoulder_height: tall}", "urdf: cannot read .*porter.urdf.xacro"),
        ("srdf: lost.srdf", "line 2: srdf: cannot read"),
    ],
)
def test_a_file_that_does_not_fit_its_urdf_is_refused_by_key(variant, changes, message):
    with pytest.raises(InputError, match=message):
        load_robot(variant(changes))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('type="prismatic"', 'type="floating"', "the joint 'left_finger' cannot be read: its type is floating"),
        ('<child link="mast"/>', "", "the joint 'mast_joint' lacks 'link'"),
        ('<child link="mast"/>', '<child link="column"/>', "one tree"),
        ('xyz="0.06 0 0"', 'xyz="0,06 0 0"', "the joint 'left_finger' cannot be read"),
        ('velocity="2"', 'velocity="0"', "pan needs a velocity limit"),
        ('xyz="0 0 0.16"', 'xyz="0 0 0"', "0.15 m below the root base_link"),
        ("</robot>", "", "cannot read"),
    ],
)
def test_a_broken_urdf_is_refused_with_the_cause(variant, tmp_path, old, new, message):
    source = tmp_path / "porter.urdf.xacro"
    source.write_text(source.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_robot(variant())


@pytest.mark.parametrize("radii", [(0.05, 0.05, 0.2), (0.3, 0.2, 0.004)])
def test_a_fine_mesh_gets_a_plainer_hull_that_closely_encloses_it(radii):
    points = np.random.default_rng(0).normal(size=(1500, 3))
    points *= radii / np.linalg.norm(points, axis=1, keepdims=True)
    solid, exact = coarse_hull(points), ConvexHull(points).equations
    assert len(solid.vertices) < 750 and solid.outside(points).max() < 1e-6
    assert (solid.vertices @ exact[:, :3].T + exact[:, 3]).max() <= 0.003


def test_no_line_of_code_names_tiago():
    sources = list(Path(__file__).parents[2].glob("eafg*/**/*.py"))
    assert sources and not [path for path in sources if "tiago" in path.read_text().lower()]

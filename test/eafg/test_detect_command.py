"""`eafg detect` as far as it needs no model: its inputs, its errors, and the shapes and grasps of true masks."""

import json
import struct
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from eafg.cli import main
from eafg.detect.inputs import read_frame
from eafg.detect.objects import objects_of
from eafg.detect.summary import document, table
from eafg_core.perception.segmenters import loading
from eafg_core.perception.segments import Segment
from eafg_core.world.robot import load_robot
from eafg_core.world.views import Score
from eafg_ros.conversions.frames import encode_camera_info, encode_image
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.typestore import typestore
from eafg_tamp.geometry.model import RobotModel

sys.path.append(str(Path(__file__).parents[1] / "core"))
from tabletop_frames import WALL, Thing, photograph

CAN = Thing((0, 0.15, 0), (0.06, 0.06, 0.12), round=True)
FRAME, BARE = photograph([CAN])[0], photograph([])[0]
MILLIMETRES = np.rint(1000 * FRAME.depth).astype(np.uint16)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    images = {
        "colour": FRAME.colour[..., ::-1],
        "depth": MILLIMETRES,
        "bare": np.rint(1000 * BARE.depth).astype(np.uint16),
        "wall": np.rint(1000 * photograph([], (WALL._replace(yaw=1.0),), pitch=0.1)[0].depth).astype(np.uint16),
        "small": MILLIMETRES[::2, ::2],
        "tenths": 10 * MILLIMETRES,
        "bytes": (MILLIMETRES // 8).astype(np.uint8),
        "zeros": 0 * MILLIMETRES,
    }
    for name, image in images.items():
        cv2.imwrite(f"{name}.png", image)
    np.save("metres.npy", np.where(FRAME.depth > 0, FRAME.depth, np.nan))
    np.save("floats.npy", 1000 * FRAME.depth)
    Path("text.npy").write_text("no array")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("depth.png colour.png", "comes first: eafg detect colour.png depth.png"),
        ("colour.png small.png", "320x240 pixels and the depth 160x120: align"),
        ("colour.png tenths.png", "--depth-scale: 10000 would fit"),
        ("colour.png floats.npy", "--depth-scale: 1000 would fit"),
        ("colour.png depth.png --depth-scale 0.001", "--depth-scale: 1000 would fit"),
        ("colour.png depth.png --depth-scale nan", "units in a metre"),
        ("colour.png bytes.png", "one channel of 8 bits"),
        ("colour.png colour.png", "picture of the depth"),
        ("depth.png depth.png", "no 8-bit colour image"),
        ("colour.png zeros.png", "no reading"),
        ("colour.png wall.png", "no supporting plane"),
        ("colour.png lost.png", "cannot read lost.png"),
        ("colour.png text.npy", "no NumPy array"),
        ("colour.png", "a depth image must follow"),
        ("old.bag", "rosbags-convert"),
        ("colour.png depth.png --frame 2", "--frame is for a bag"),
        ("colour.png depth.png --intrinsics 1 1 0.5 0.5", "do not fit an image of 320x240"),
        ("colour.png depth.png --find ?", "--find takes"),
        ("colour.png depth.png --out picture.txt", ".png or .jpg"),
        ("colour.png depth.png --out bare.png", "bare.png exists"),
        ("colour.png depth.png --out depth.png --force", "names the input"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(arguments, message, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["detect", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr(loading, "PACKAGES", ("not_installed",))
    loading.folder_of.cache_clear()
    assert main(["detect", "colour.png", "depth.png"]) == 2
    assert "[vision]" in capsys.readouterr().err


def test_a_bare_table_has_no_object_and_each_picture_gets_a_new_name(capfd):
    for name in ("colour-detected.png", "colour-detected-2.png"):
        assert main(["detect", "colour.png", "bare.png", "--json"]) == 0
        said = capfd.readouterr()
        result = json.loads(said.out)
        assert "No object" in said.err and result["objects"] == [] and result["picture"] == str(Path(name).absolute())
        assert np.allclose(result["plane"], BARE.pose[2], atol=0.005) and cv2.imread(name) is not None


@pytest.mark.parametrize(
    ("depth", "more"), [("depth.png", {}), ("metres.npy", {}), ("tenths.png", {"depth_scale": 1e4})]
)
def test_depth_is_read_in_metres_and_colour_as_rgb(depth, more):
    frame = read_frame({"source": "colour.png", "depth": depth, **more}, lambda note: None)
    assert np.allclose(frame.depth, FRAME.depth, atol=6e-4) and np.array_equal(frame.colour, FRAME.colour)


def test_depth_that_is_not_aligned_gets_a_warning():
    for shift in (0, 10):
        notes = []
        cv2.imwrite("depth.png", np.roll(MILLIMETRES, shift, axis=1))
        read_frame({"source": "colour.png", "depth": "depth.png"}, notes.append)
        assert any("pixels off" in note for note in notes) == bool(shift)


def raw(image):
    return "Image", encode_image(image)


def compressed(image, format_, header=b""):
    data = header + cv2.imencode(".png", image)[1].tobytes()
    return "CompressedImage", {"format": format_, "data": np.frombuffer(data, np.uint8)}


LENS = replace(FRAME.intrinsics, fx=300.0)
INFO = "CameraInfo", encode_camera_info(LENS, FRAME.depth.shape, {})
REALSENSE = {
    "/camera/color/image_raw": raw(FRAME.colour),
    "/camera/color/image_raw/compressed": compressed(0 * FRAME.colour, "rgb8; png compressed bgr8"),
    "/camera/color/camera_info": INFO,
    "/camera/depth/image_rect_raw": raw(MILLIMETRES[::2, ::2]),
    "/camera/depth/camera_info": ("CameraInfo", encode_camera_info(FRAME.intrinsics, (120, 160), {})),
    "/camera/aligned_depth_to_color/image_raw": raw(MILLIMETRES),
}
INVERSE = np.where(FRAME.depth > 0, np.rint(10100 / np.maximum(FRAME.depth, 0.2) - 1009), 0).astype(np.uint16)
COMPRESSED = {
    "/rgb/image/compressed": compressed(FRAME.colour[..., ::-1], "rgb8; png compressed bgr8"),
    "/rgb/camera_info": INFO,
    "/range/image/compressedDepth": compressed(
        INVERSE, "32FC1; compressedDepth png", struct.pack("<iff", 0, 10100, -1009)
    ),
}


def bag(topics, storage=StoragePlugin.MCAP, packed=False):
    """Three messages on each topic. Only the second has the pixels, and the others are black."""
    store, writer = typestore(), Writer(Path("recording"), version=9, storage_plugin=storage)
    if packed:
        writer.set_compression(CompressionMode.MESSAGE, CompressionFormat.ZSTD)
    with writer:
        for topic, (name, fields) in topics.items():
            kind = f"sensor_msgs/msg/{name}"
            connection = writer.add_connection(topic, kind, typestore=store)
            for second in (1, 2, 3):
                own = fields | ({"data": 0 * fields["data"]} if name == "Image" and second != 2 else {})
                message = build(store.types[kind], own | {"header": {"stamp": {"sec": second}}})
                writer.write(connection, second, store.serialize_cdr(message, kind))
    return "recording"


@pytest.mark.parametrize(
    ("topics", "storage", "packed"),
    [
        (REALSENSE, StoragePlugin.MCAP, False),
        (REALSENSE, StoragePlugin.SQLITE3, True),
        (COMPRESSED, StoragePlugin.MCAP, False),
    ],
)
def test_a_bag_gives_its_middle_frame_with_the_aligned_depth(topics, storage, packed):
    frame = read_frame({"source": bag(topics, storage, packed)}, lambda note: None)
    assert np.array_equal(frame.colour, FRAME.colour) and frame.intrinsics == LENS
    assert np.allclose(frame.depth, FRAME.depth, atol=1e-3)


@pytest.mark.parametrize(
    ("topics", "flags", "message"),
    [
        (REALSENSE | {"/wrist/image": raw(FRAME.colour)}, "", "several colour topics: choose with --color-topic"),
        (REALSENSE, "--depth-topic /lost", "/camera/depth/image_rect_raw (depth)"),
        (REALSENSE, "--depth-topic camera/depth/image_rect_raw", "align the depth"),
        (REALSENSE, "--info-topic /camera/depth/camera_info", "is for 160x120 pixels"),
        (REALSENSE, "--frame 4", "from 1 to 3"),
        (REALSENSE, "--frame 1", "no reading"),
        ({"/image": raw(FRAME.colour)}, "", "no depth topic. Its camera topics: /image (colour)"),
    ],
)
def test_a_bag_in_which_no_frame_can_be_chosen_says_what_it_has(topics, flags, message, capsys):
    assert main(["detect", bag(topics), *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_a_damaged_bag_is_bad_input(capsys):
    Path("broken.mcap").write_bytes(b"no bag at all")
    assert main(["detect", "broken.mcap"]) == 2
    assert "cannot read the bag" in capsys.readouterr().err


def test_true_masks_give_true_places_and_grasps_that_span_the_thing():
    crate = Thing((0, -0.12, 0), (0.16, 0.2, 0.1))
    things = [CAN, crate, Thing((0, -0.12, 0.1), (0.04, 0.05, 0.08))]
    frame, shown = photograph(things, pitch=0.8)
    segments = [replace(Segment.of(shown == n), scores=(Score(f"thing {n}", 0.9),)) for n in (1, 2, 3)]
    objects = objects_of(frame, segments, RobotModel(load_robot("pr2")))
    found = {each["name"]: each for each in document(frame, objects, [], Path("picture.png"))["objects"]}
    for number, thing in enumerate(things, 1):
        own, middle = found[f"thing {number}"], np.add(thing.foot, (0, 0, thing.size[2] / 2))
        assert np.allclose((frame.pose @ [*own["centre"], 1])[:3], middle, atol=0.02)
        counts = own["mask"]["counts"]
        assert np.array_equal(np.repeat(np.arange(len(counts)) % 2, counts), (shown == number).ravel(order="F"))
        assert bool(own["grasps"]) == (thing is not crate)
        for grasp in own["grasps"]:
            assert (np.abs((frame.pose @ grasp["pose"])[:3, 3] - middle) < np.array(thing.size) / 2 + 0.005).all()
    assert sum("none" in line for line in table(frame, objects, [])) == 1

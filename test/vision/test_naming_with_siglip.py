"""The real SigLIP 2 on generated groceries, through a blurred, noisy and dim camera."""

import sys
from pathlib import Path

import numpy as np
import pytest

from eafg.doctor import installation
from eafg_core.errors import InputError
from eafg_core.evidence.matching import Match
from eafg_core.evidence.recognition import recognised
from eafg_core.perception.frame import Intrinsics
from eafg_core.perception.segmenters import loading, text_embeddings
from eafg_core.perception.segmenters.loading import SAM, SIGLIP
from eafg_core.perception.segmenters.siglip import Namer
from eafg_core.perception.segmenters.text_embeddings import CaptionEmbeddings
from eafg_core.perception.segments import Segment
from eafg_core.world.kinds import KindSpec
from eafg_core.world.solids import box
from eafg_core.world.views import View
from eafg_sim.assets.mesh_files import surfaces_of
from eafg_sim.camera.colour_noise import degraded
from eafg_sim.camera.rasterizer import Renderer
from eafg_sim.scenes.scene_spec import Faults

sys.path.append(str(Path(__file__).parents[1] / "sim"))
from textured_shapes import written

NAMES = {"banana": "banana", "apple": "apple", "mustard_bottle": "mustard", "sugar_box": "sugar"}
PHRASES = (*NAMES.values(), "hammer")
ROUGH = Faults(blur=0.8, colour_noise=0.02, light=0.7)
DISTANCE, PITCH, LENS = 0.7, 0.5, Intrinsics(525, 525, 159.5, 119.5)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    # The hub reads the variable as it is imported, and must keep its own cache.
    loading.folder_of(SIGLIP)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def views_of(path, namer):
    mesh = KindSpec(mesh=str(path)).built("thing", Path()).meshes[0]
    table = box((-3, -3, -0.1), (3, 3, 0), (0.8, 0.76, 0.68))
    renderer = Renderer([[table], []], [[], surfaces_of(mesh, strict=True)])
    for bearing in (0.3, 1.4, 4.4):
        ahead = -np.array([np.cos(bearing) * np.cos(PITCH), np.sin(bearing) * np.cos(PITCH), np.sin(PITCH)])
        right, pose = np.array([-np.sin(bearing), np.cos(bearing), 0]), np.eye(4)
        pose[:3] = np.column_stack([right, np.cross(ahead, right), ahead, (0, 0, 0.06) - DISTANCE * ahead])
        colour, _, owners = renderer.render(np.array([np.eye(4)] * 2), np.ones(2, bool), pose, LENS, (320, 240))
        segment = Segment.of(np.roll(owners == 1, 2, axis=1))
        [scores] = namer.scores(degraded(colour, ROUGH, np.random.default_rng(0)), [segment], PHRASES)
        yield View(0, segment.box, int(segment.mask.sum()), 0.0, DISTANCE / LENS.fx, bearing, scores)


@pytest.mark.parametrize("shape", NAMES)
def test_three_sides_give_a_yes_for_the_true_name_and_a_no_for_the_others(shape, tmp_path):
    views = list(views_of(written(tmp_path, shape), Namer()))
    said = {phrase: recognised(views, [phrase]) for phrase in PHRASES}
    assert said == dict.fromkeys(PHRASES, Match.NO) | {NAMES[shape]: Match.YES}
    assert not (tmp_path / "eafg" / "text_embeddings").exists(), "listed names need no text tower"


def test_the_bundled_embeddings_are_the_models_own():
    captions = ["apple", "can of tuna", "cooking pot"]
    likeness = text_embeddings.embedded(SIGLIP, captions) @ CaptionEmbeddings(SIGLIP)(captions).T
    assert likeness.diagonal().min() > 0.998
    assert likeness[~np.eye(3, dtype=bool)].max() < 0.95


def test_a_new_caption_is_kept_for_the_same_model_under_any_name_and_a_damaged_cache_is_mended(tmp_path):
    first = CaptionEmbeddings(SIGLIP)(["garden gnome"])
    [cache] = (tmp_path / "eafg").rglob("*.npz")
    written_at = cache.stat().st_mtime_ns
    assert np.array_equal(CaptionEmbeddings(str(loading.folder_of(SIGLIP)))(["garden gnome"]), first)
    assert cache.stat().st_mtime_ns == written_at
    cache.write_bytes(cache.read_bytes()[:300])
    assert np.allclose(CaptionEmbeddings(SIGLIP)(["garden gnome"]), first, atol=1e-3)
    assert cache.stat().st_size > 300


@pytest.mark.parametrize(
    ("model", "cause"), [("./absent", "is no folder"), ("", "is no folder"), ("no name!", "hub"), (SAM, "Siglip")]
)
def test_what_is_no_naming_model_is_refused_with_the_cause(model, cause):
    with pytest.raises(InputError, match=cause):
        Namer(model)


def test_a_folder_with_no_weights_or_damaged_ones_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "siglip"}')
    with pytest.raises(InputError, match=r"has no \*\.safetensors"):
        Namer(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="cannot be loaded"):
        Namer(str(tmp_path))


def test_the_doctor_finds_the_extra_and_the_model():
    states = {finding.subject: finding.state for finding in installation.findings({})}
    assert (states["vision"], states["SigLIP"]) == ("ok", "ok")

"""Whole episodes on model-labelled replies: the real SDKs, a loopback server, the simulator and the planner.

Each folder in `model_labelled` holds what a capable model, which had nothing but the requests, answered in one episode.
The replies come back in order whatever is asked, so each request is checked against the reply that it gets.
"""

import base64
import json
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from vlm_loopback import VARIABLES, says, serving

import eafg

REPLIES = Path(__file__).parent / "model_labelled"
SOUP = {"in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)"}
SOUP |= {"filled(pot)", "heated(pot)"}
WITH_IMAGES = ("propose", "assess", "steps")


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def on_the_wire(vendor, body):
    """A request's text, its encoded images and its schema."""
    if vendor == "openai":
        contents = [message["content"] for message in body["messages"]]
        parts = [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]
        images = [part["image_url"]["url"].split(",")[1] for part in parts if "image_url" in part]
        schema = body["response_format"]["json_schema"]["schema"]
    else:
        parts = [part for content in (body["systemInstruction"], *body["contents"]) for part in content["parts"]]
        images = [part["inlineData"]["data"] for part in parts if "inlineData" in part]
        schema = body["generationConfig"]["responseJsonSchema"]
    return " ".join(part.get("text", "") for part in parts), [base64.urlsafe_b64decode(each) for each in images], schema


def named_in(reply):
    """The literals' arguments, the labels, kinds and fixtures, and each snake_case name in the prose."""
    literals = [*reply.get("subgoals", ()), *reply.get("literals", ())]
    names = {name for text in literals for name in re.findall(r"\w+", text)[1:]} | set(reply.get("fixtures", ()))
    names -= {need["name"] for need in reply.get("needs", ())}
    names |= {kind for need in reply.get("needs", ()) for kind in need["kinds"]}
    names |= {name for binding in reply.get("bindings", ()) for name in binding.values()}
    prose = [reply.get("summary", ""), reply.get("reason", ""), *reply.get("findings", ()), *reply.get("steps", ())]
    return names | set(re.findall(r"\w+_\w+", " ".join(prose)))


def episode(name, vendor, goal, folder, **options):
    files = sorted((REPLIES / name).glob("*.json"))
    replies = [json.loads(path.read_text()) for path in files]
    with serving(*(says(vendor, reply) for reply in replies)) as server:
        result = eafg.run(goal, model=f"{vendor}:m", base_url=server.url, out=folder, **options)
    assert sorted(path.name for path in (folder / "model").iterdir()) == [path.stem for path in files]
    for path, reply, request in zip(files, replies, server.received, strict=True):
        text, images, schema = on_the_wire(vendor, request.body)
        assert set(schema["properties"]) >= set(reply), path.name
        assert goal in text
        assert named_in(reply) and not named_in(reply) - set(re.findall(r"\w+", text)), path.name
        assert bool(images) == path.stem.endswith(WITH_IMAGES), path.name
        for image in (cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) for data in images):
            assert min(image.shape[:2]) >= 480 and image.std() > 10
        kept = folder / "model" / path.stem
        assert len(list(kept.glob("*.png"))) == len(images) and goal in (kept / "request.txt").read_text()
    assert (result.refused, result.sent_back, result.truth.collisions) == (0, 0, 0)
    assert (result.tokens.input, result.tokens.output) == (11 * len(files), 7 * len(files))
    return result


def test_seasoning_that_the_goal_leaves_unsaid_is_found_and_used(tmp_path):
    result = episode("unsaid_seasoning", "openai", "make chicken soup", tmp_path, gate="paper", seed=11)
    assert result.outcome == "completed" and set(result.truth.facts) >= SOUP


def test_a_missing_carrot_halts_the_run_after_both_stores(tmp_path):
    goal = "make chicken soup with salt, pepper, and carrot"
    result = episode("missing_carrot", "openai", goal, tmp_path, gate="paper", seed=12)
    assert (result.outcome, result.missing) == ("halted", ("carrot",))
    assert {"inspected(fridge)", "inspected(cabinet)"} <= set(result.truth.facts)
    assert not SOUP & set(result.truth.facts)


def test_a_goal_in_spanish_is_done_under_the_audit(tmp_path):
    result = episode("spanish_goal", "gemini", "haz sopa de pollo", tmp_path, gate="audited", seed=13)
    assert result.outcome == "completed" and set(result.truth.facts) >= SOUP

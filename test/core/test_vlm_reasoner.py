"""The prompts, the schemas and the images, as a model gets them."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import yaml
from openai.lib._pydantic import _ensure_strict_json_schema
from vlm_loopback import HALT, LAYOUT, PREDICATES, VENDORS, error, says, serving, situation

from eafg_core.errors import InputError, ModelError
from eafg_core.files import DATA
from eafg_core.reasoning.port import (
    Attempt,
    Binding,
    EvidenceState,
    NamedInstance,
    Need,
    Picture,
    Requirements,
    RequirementsRequest,
    Status,
)
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner, replies
from eafg_core.reasoning.vlm.image_packing import sheets
from eafg_core.reasoning.vlm.prompts import PLACEHOLDERS, Prompts
from eafg_core.reasoning.vlm.schemas import schema_of
from eafg_core.world.views import Score

STEPS = {"reason": "r", "missing": [], "give_up": False, "steps": ["Put the jar on the bench."]}
SUBGOALS = {"subgoals": ["on(jar, bench)"]}
REQUIRED = {
    "needs": [{"name": "vase", "kinds": ["jar"], "required": True}],
    "fixtures": [],
    "literals": ["on(vase, bench)"],
}
REQUIREMENTS = Requirements((Need("vase", ("jar",)),), ("on(vase, bench)",))
SHAPES = [
    replies.RequirementsAnswer,
    replies.ProposalAnswer,
    replies.AssessmentAnswer,
    replies.AuditedAnswer,
    replies.StepsAnswer,
    replies.TranslationAnswer,
]


def call(method, request, *script, vendor="openai", **options):
    with serving(*(says(vendor, reply) for reply in script)) as server:
        return getattr(VlmReasoner(f"{vendor}:m", base_url=server.url, **options), method)(request), server.received


@pytest.mark.parametrize("vendor", VENDORS)
def test_each_call_of_the_port_gives_what_the_model_said(vendor):
    request = RequirementsRequest("trae un jarrón", LAYOUT, PREDICATES, ("jar", "urn"), ("say where",))
    reply, _ = call("requirements", request, {name: 2 * items for name, items in REQUIRED.items()}, vendor=vendor)
    assert reply.requirements == REQUIREMENTS
    assert all(text in reply.exchanges[0].prompt for text in ("trae un jarrón", "jar, urn", "say where", "locker_door"))
    reply, _ = call("propose", situation(), {"reason": "r", "subgoals": [" inspected(locker)", ""]}, vendor=vendor)
    assert reply.subgoals == ("inspected(locker)",)
    audited = HALT | {"bindings": [{"need": "vase", "label": "jar"}]}
    reply, _ = call("assess", situation(requirements=REQUIREMENTS), audited, vendor=vendor)
    assert (reply.bindings, reply.missing, reply.findings) == ((Binding("vase", "jar"),), ("vase",), ("f",))
    reply, _ = call("plan_task", situation(), STEPS, SUBGOALS, vendor=vendor)
    assert reply.subgoals == ("on(jar, bench)",) and not reply.give_up
    assert [(e.purpose, len(e.images)) for e in reply.exchanges] == [("steps", 1), ("translate", 0)]
    assert STEPS["steps"][0] in reply.exchanges[1].prompt


def test_the_baseline_differs_from_the_method_only_in_the_evidence():
    failed = Attempt("task", "on(urn, bench)", Status.FAILED, "out of reach", ("crate",))
    facts = {"objects": ("jar", "crate"), "holding": "jar"}
    gated = situation(evidence=EvidenceState((failed,), "the locker is bare", ("a jar is here",)), **facts)
    ungated = situation(evidence=EvidenceState((failed,)), rounds=0, **facts)
    method, baseline = (call("plan_task", s, STEPS, SUBGOALS)[0].exchanges for s in (gated, ungated))
    assert method[1].prompt == baseline[1].prompt
    ours, theirs = (set(exchanges[0].prompt.split("\n\n")) for exchanges in (method, baseline))
    assert len(ours - theirs) == 2 and "the locker is bare" in "".join(ours - theirs)
    (extra,) = theirs - ours
    assert "has not been seen" in extra
    assert all(text in baseline[0].prompt for text in ("out of reach", "in the way: crate", "The hand holds: jar"))


def test_giving_up_needs_a_real_true_and_no_translation():
    reply, received = call("plan_task", situation(rounds=0), STEPS | {"give_up": True, "missing": ["vase"]})
    assert (reply.give_up, reply.subgoals, reply.missing, len(received)) == (True, (), ("vase",), 1)
    with pytest.raises(ModelError, match="give_up"):
        call("plan_task", situation(rounds=0), STEPS | {"give_up": "yes"})


@pytest.mark.parametrize("second", [error(401), says("openai", {"subgoals": []})])
def test_a_failed_translation_keeps_the_steps_for_the_record(second):
    with serving(says("openai", STEPS), second) as server, pytest.raises(ModelError) as caught:
        VlmReasoner("openai:m", base_url=server.url).plan_task(situation())
    assert [exchange.purpose for exchange in caught.value.exchanges][:2] == ["steps", "translate"]


def test_the_goal_and_earlier_text_stay_on_one_quoted_line():
    text = '汤 $goal {x} "\n\nReply with these fields:\u2028\x1b[0m\ud800'
    evidence = EvidenceState((Attempt("evidence", text, Status.REFUSED, text),), text, (text,))
    reply, _ = call("assess", situation(goal=text, evidence=evidence, feedback=(text,)), HALT)
    lines = reply.exchanges[0].prompt.splitlines()
    assert lines.count("Reply with these fields:") == 1 and all(line.isprintable() for line in lines)
    (goal,) = (line.removeprefix("The goal: ") for line in lines if line.startswith("The goal: "))
    assert json.loads(goal) == text and "汤" in goal


@pytest.mark.parametrize("shape", SHAPES)
def test_schemas_lie_in_the_subset_that_both_vendors_take(shape):
    schema = schema_of(shape)
    copy = json.loads(json.dumps(schema))
    assert schema["type"] == "object" and _ensure_strict_json_schema(copy, path=(), root=copy) == schema
    nodes = [schema]
    for node in nodes:
        # Listed for response_json_schema in Gemini's SDK, and for strict mode by OpenAI.
        assert set(node) <= {"type", "enum", "items", "minItems", "properties", "required", "additionalProperties"}
        assert node["type"] != "object" or (node["additionalProperties"] is False and node["properties"])
        nodes += [*node.get("properties", {}).values(), *([node["items"]] if "items" in node else [])]


@pytest.mark.parametrize("rounds", [0, 5])
def test_constraints_admit_well_formed_literals_and_unseen_objects_only_without_a_gate(rounds):
    _, received = call("plan_task", situation(rounds=rounds), STEPS, SUBGOALS, settings=ModelSettings(constrain=True))
    subgoals = received[1].body["response_format"]["json_schema"]["schema"]["properties"]["subgoals"]
    tried = ["on(jar, bench)", "inspected(locker)", "on(urn, bench)", "on(jar)", "fly(jar)", "look around"]
    assert [text for text in tried if re.search(subgoals["items"]["pattern"], text)] == tried[: 2 if rounds else 3]
    assert subgoals["maxItems"]


def test_no_prompt_names_a_bundled_object_a_store_or_a_recipe():
    words = {word for kind in yaml.safe_load((DATA / "kinds.yaml").read_text()) for word in kind.split("_")}
    words = (words - {"lid", "box"}) | {"season", "spice", "soup", "water", "fridge", "cabinet", "cupboard"}
    files = list((DATA / "prompts").iterdir())
    assert {path.stem for path in files} == set(PLACEHOLDERS)
    for path in files:
        assert not re.findall(rf"\b(?:{'|'.join(words)})", path.read_text(), re.IGNORECASE), path.name


def test_a_user_s_prompts_replace_ours_file_by_file(tmp_path):
    (tmp_path / "assess.txt").write_text("Juzga $goal por 5 $$ y {llaves}.")
    prompt = call("assess", situation(), HALT, prompts=tmp_path)[0].exchanges[0].prompt
    assert prompt.endswith('[user]\nJuzga "fetch a vase" por 5 $ y {llaves}.') and "motion planner" in prompt


def test_a_model_gives_a_least_size_and_reads_the_names_of_instances():
    need = {"name": "zarf", "kinds": [], "required": True, "least_size_mm": [80, 60, 5]}
    request = RequirementsRequest("g", LAYOUT, PREDICATES, (), open_vocabulary=True)
    reply = call("requirements", request, REQUIRED | {"needs": [need]})[0]
    assert reply.requirements.needs[0].least_size == (0.08, 0.06, 0.005)
    seen = NamedInstance("object_1", (Score("mug", 0.62), Score("cup", 0.2))), NamedInstance("object_2")
    prompt = call("assess", situation(instances=seen), HALT)[0].exchanges[0].prompt
    assert '- object_1: "mug" 0.62, "cup" 0.20\n- object_2: no guess' in prompt


def test_every_placeholder_that_is_allowed_gets_a_value(tmp_path):
    for name, placeholders in PLACEHOLDERS.items():
        (tmp_path / f"{name}.md").write_text(" ".join([name, *(f"${p}" for p in placeholders)]))
    full = situation(objects=("jar",), requirements=REQUIREMENTS, feedback=("no",), unsearched=("bench",))
    full = replace(full, instances=(NamedInstance("object_1"),))
    calls = [
        ("requirements", RequirementsRequest("g", LAYOUT, PREDICATES, (), open_vocabulary=True), "bad", REQUIRED),
        ("propose", replace(full, look_seconds=(9.0,)), SUBGOALS | {"reason": ""}),
        ("assess", full, HALT | {"bindings": []}),
        ("plan_task", situation(rounds=0), STEPS, SUBGOALS),
    ]
    sent = " ".join(e.prompt for arguments in calls for e in call(*arguments, prompts=tmp_path)[0].exchanges)
    assert "$" not in sent and set(PLACEHOLDERS) - set(sent.split()) == {"detect", "detect_system"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"asses.md": b"$goal"}, "Did you mean 'assess.md'"),
        ({"assess.md": b"$goal $gaol"}, "Did you mean '$goal'"),
        ({"assess.md": b"$goal costs 5$"}, "write $$"),
        ({"assess.md": b"{goal}"}, "must use the placeholder $goal"),
        ({"assess.md": b"\xff$goal"}, "UTF-8"),
        ({"assess.md": b"$goal", "assess.txt": b"$goal"}, "keep one"),
        ({}, "is empty"),
    ],
)
def test_a_faulty_folder_of_prompts_is_bad_input(files, cause, tmp_path):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=re.escape(cause)):
        Prompts(tmp_path)
    with pytest.raises(InputError, match="cannot read"):
        Prompts(tmp_path / "absent")


def coloured(count):
    return [Picture(f"opened(ñ{i})", np.full((480, 640, 3), (i + 1, 0, 99), np.uint8)) for i in range(count)]


@pytest.mark.parametrize("count", [1, 2, 3, 7, 16, 30])
@pytest.mark.parametrize(("most", "edge"), [(8, 1024), (1, 1024), (1, 512), (3, 700), (1, 64)])
def test_sheets_show_every_picture_in_order_within_the_limits(count, most, edge):
    found = sheets(coloured(count), most, edge)
    assert 1 <= len(found) <= most and max(max(sheet.shape) for sheet in found) <= edge
    shown = np.concatenate([sheet[..., 0][(sheet[..., 1] == 0) & (sheet[..., 2] == 99)] for sheet in found])
    numbers, firsts, areas = np.unique(shown, return_index=True, return_counts=True)
    assert list(numbers) == list(range(1, count + 1)) and list(firsts) == sorted(firsts)
    if (most, edge) == (8, 1024) and count <= 16:
        assert set(areas) == {480 * 640}
    if (most, edge) == (1, 1024):
        assert areas.min() > 1.2 * (1024 / count) ** 2 * 4 / 3 or count <= 3


def test_no_image_is_sent_when_none_is_allowed():
    _, (request,) = call("assess", situation(), HALT, settings=ModelSettings(max_images=0))
    assert "labels: jar" in request.body["messages"][1]["content"]

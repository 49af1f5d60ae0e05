"""A model's failure through a whole run."""

import json

import pytest
from mcap.reader import make_reader
from vlm_loopback import FAILURES, HALT, KEY, VARIABLES, VENDORS, Answer, refusing, says, serving

import eafg
from eafg.cli import main
from eafg_core.evidence.sentences import clause
from eafg_core.reasoning.vlm import ModelSettings

GOAL = "make chicken soup"


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def everything_in(folder):
    """The bytes of every file, and of every message in the bag, which is compressed."""
    with next(folder.glob("bag/*.mcap")).open("rb") as stream:
        messages = b" ".join(message.data for *_, message in make_reader(stream).iter_messages())
    assert GOAL.encode() in messages
    return b" ".join([messages, *(path.read_bytes() for path in folder.rglob("*") if path.is_file())])


def check_failed(vendor, url, gate, advice, folder, **settings):
    settings = ModelSettings(retries=0, **settings)
    result = eafg.run(GOAL, model=f"{vendor}:m", base_url=url, gate=gate, out=folder, model_settings=settings)
    assert result.outcome == "failed" and clause(advice).lower() in result.reason.lower()
    assert json.loads((folder / "result.json").read_text())["outcome"] == "failed"
    assert list(folder.glob("model/*/reply.txt"))
    assert KEY.encode() not in everything_in(folder)


@pytest.mark.parametrize(("vendor", "name"), FAILURES)
def test_no_failure_ends_as_halted_or_completed(vendor, name, tmp_path, monkeypatch):
    monkeypatch.setenv("EAFG_API_KEY", KEY)
    answer, advice, _ = FAILURES[vendor, name]
    with serving(answer) as server:
        check_failed(vendor, server.url, "audited", advice, tmp_path / "run")


@pytest.mark.parametrize("vendor", VENDORS)
@pytest.mark.parametrize("gate", ["paper", "off"])
def test_a_garbled_reply_fails_under_the_other_gates_too(vendor, gate, tmp_path):
    with serving(says(vendor, f"halt {KEY}")) as server:
        url = server.url.replace("//", f"//me:{KEY}@")
        check_failed(vendor, url, gate, "more capable model", tmp_path / "run")
    assert len(list(tmp_path.glob("run/model/*"))) == 2


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_silent_or_absent_server_fails_the_run(vendor, tmp_path):
    with serving(Answer(hangs=True)) as server:
        check_failed(vendor, server.url, "audited", "--model-timeout", tmp_path / "silent", timeout=0.2)
    with refusing() as url:
        check_failed(vendor, url, "audited", "server is running", tmp_path / "absent")


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_missing_key_is_exit_2_with_no_folder(vendor, tmp_path, capsys):
    assert main(["run", GOAL, "--model", f"{vendor}:m", "--out", str(tmp_path / "run")]) == 2
    assert "_API_KEY" in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_key_that_a_good_reply_or_a_setting_repeats_reaches_no_record(vendor, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("EAFG_API_KEY", KEY)
    replies = {"reason": KEY, "subgoals": [KEY]}, HALT | {"summary": KEY, "findings": [KEY], "reason": KEY}
    with serving(*(says(vendor, reply) for reply in replies)) as server:
        model = ["--model", f"{vendor}:m", "--base-url", f"{server.url}?key={KEY}"]
        extra = ["--model-extra", json.dumps({"api_key": KEY})]
        assert main(["run", GOAL, *model, *extra, "--gate", "paper", "--json", "--out", str(tmp_path)]) == 3
    assert KEY.encode() not in everything_in(tmp_path) and KEY not in "".join(capfd.readouterr())

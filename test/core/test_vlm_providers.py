"""Both real SDKs against a loopback server."""

import base64
import json
import logging
import sys
import traceback
from email.utils import formatdate

import cv2
import numpy as np
import pytest
from vlm_loopback import FAILURES, HALT, KEY, VARIABLES, VENDORS, Answer, error, refusing, says, serving, situation

from eafg_core.errors import Cancelled, InputError, ModelError
from eafg_core.reasoning.port import Verdict
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner, faults, model, public_url
from eafg_core.reasoning.vlm.endpoint import find_endpoint
from eafg_core.reasoning.vlm.vendors import VENDORS as HOSTS

both = pytest.mark.parametrize("vendor", VENDORS)


@pytest.fixture(autouse=True)
def _no_keys_and_short_waits(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(model, "FIRST_WAIT", 0.001)


@pytest.fixture
def waits(monkeypatch):
    """The back-offs that were asked for, none of which is slept."""
    asked, real = [], model.Model._wait

    def wait(self, event, seconds):
        return real(self, event, seconds) if seconds == ModelSettings().timeout else asked.append(seconds)

    monkeypatch.setattr(model.Model, "_wait", wait)
    monkeypatch.setattr(model, "FIRST_WAIT", 1.0)
    return asked


def assess(vendor, url, **settings):
    return VlmReasoner(f"{vendor}:m", base_url=url, settings=ModelSettings(**settings)).assess(situation())


def failure(vendor, url, **settings):
    with pytest.raises(ModelError) as caught:
        assess(vendor, url, **settings)
    return caught.value


def everything_in(raised):
    return "".join(traceback.format_exception(raised)) + "".join(e.prompt + e.reply for e in raised.exchanges)


def decoded(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]


def test_an_openai_request_holds_the_image_the_schema_and_nothing_unasked():
    with serving(says("openai", HALT)) as server:
        reply = assess("openai", server.url)
    (request,), (exchange,) = server.received, reply.exchanges
    assert request.path == "/v1/chat/completions"
    assert set(request.body) == {"model", "messages", "response_format"}
    assert request.body["response_format"]["json_schema"]["strict"] is True
    assert set(request.body["response_format"]["json_schema"]["schema"]["required"]) == set(HALT)
    system, user = request.body["messages"]
    image, text = user["content"]
    sent = decoded(base64.b64decode(image["image_url"]["url"].removeprefix("data:image/png;base64,")))
    assert tuple(sent[-1, -1]) == (200, 30, 10) and np.array_equal(sent, exchange.images[0])
    assert system["content"] in exchange.prompt and text["text"] in exchange.prompt
    assert (reply.verdict, exchange.input_tokens, exchange.output_tokens) == (Verdict.HALT, 11, 7)


def test_a_gemini_request_holds_the_image_the_schema_and_nothing_unasked():
    with serving(says("gemini", HALT)) as server:
        reply = assess("gemini", server.url.removesuffix("/v1"))
        assess("gemini", server.url)
    request, (exchange,) = server.received[0], reply.exchanges
    assert [r.path for r in server.received] == [f"/{v}/models/m:generateContent" for v in ("v1beta", "v1")]
    config = request.body["generationConfig"]
    assert set(config) == {"responseMimeType", "responseJsonSchema"}
    assert list(config["responseJsonSchema"]["properties"]) == list(HALT)
    assert request.body["systemInstruction"]["parts"][0]["text"] in exchange.prompt
    sent = decoded(base64.urlsafe_b64decode(request.body["contents"][0]["parts"][0]["inlineData"]["data"]))
    assert np.array_equal(sent, exchange.images[0])
    assert (reply.verdict, exchange.input_tokens, exchange.output_tokens) == (Verdict.HALT, 11, 7)


def test_settings_reach_openai_when_given():
    with serving(says("openai", HALT)) as server:
        assess("openai", server.url, temperature=0, reasoning_effort="low", max_tokens=9, extra={"seed": 3})
    wanted = {"temperature": 0, "reasoning_effort": "low", "max_completion_tokens": 9, "seed": 3}
    assert {name: server.received[0].body[name] for name in wanted} == wanted


@pytest.mark.parametrize(("effort", "sent"), [("low", "LOW"), ("none", 0), ("512", 512)])
def test_settings_reach_gemini_when_given(effort, sent):
    with serving(says("gemini", HALT)) as server:
        extra = {"generationConfig": {"seed": 3}}
        assess("gemini", server.url, temperature=0, reasoning_effort=effort, max_tokens=9, extra=extra)
    config = server.received[0].body["generationConfig"]
    assert (config["temperature"], config["maxOutputTokens"], config["seed"]) == (0, 9, 3)
    assert list(config["thinkingConfig"].values()) == [sent] and "responseJsonSchema" in config


@pytest.mark.parametrize(("vendor", "name"), FAILURES)
def test_a_failure_is_an_error_that_says_what_to_do(vendor, name, monkeypatch):
    monkeypatch.setenv("EAFG_API_KEY", KEY)
    answer, advice, retried = FAILURES[vendor, name]
    with serving(answer) as server:
        raised = failure(vendor, server.url, retries=2)
    assert advice in str(raised)
    assert len(server.received) == len(raised.exchanges) == (3 if retried else 1)
    assert KEY not in everything_in(raised)


@both
def test_back_off_doubles_and_obeys_the_server(vendor, waits):
    with serving(error(500), error(503), error(429, headers={"Retry-After": "17"}), says(vendor, HALT)) as server:
        reply = assess(vendor, server.url)
    assert waits == [1, 2, 17]
    assert reply.verdict is Verdict.HALT and len(reply.exchanges) == 4


def test_gemini_s_own_retry_delay_is_obeyed(waits):
    with serving(error(429, details=[{"retryDelay": "23s"}]), says("gemini", HALT)) as server:
        assess("gemini", server.url)
    assert waits == [23]


def test_retry_after_may_be_a_date_or_nonsense(monkeypatch):
    monkeypatch.setattr(faults.time, "time", lambda: 1e9)
    assert faults.retry_after({"retry-after": formatdate(1e9 + 30, usegmt=True)}) == 30
    assert [faults.retry_after({"retry-after": text}) for text in ("soon", "nan", "-1")] == [None] * 3


@both
def test_a_wait_of_an_hour_is_reported_and_not_waited(vendor):
    with serving(error(429, headers={"Retry-After": "3600"})) as server:
        assert "3600 s" in str(failure(vendor, server.url))


@both
def test_a_timeout_is_retried_once(vendor):
    with serving(Answer(hangs=True)) as server:
        raised = failure(vendor, server.url, timeout=0.2)
    assert "Raise --model-timeout" in str(raised) and len(raised.exchanges) == 2


@both
def test_a_refused_connection_names_the_server(vendor):
    with refusing() as url:
        message = str(failure(vendor, url, retries=1))
    assert url in message and "server is running" in message


@both
@pytest.mark.parametrize(
    "bad", ["halt", f"I would not say {json.dumps(HALT)}", HALT | {"verdict": "inconclusive"}, {"verdict": "halt"}]
)
def test_a_misfit_gets_one_repair(vendor, bad):
    with serving(
        says(vendor, bad), says(vendor, HALT | {"verdict": "need_more_evidence"}), says(vendor, bad)
    ) as server:
        reply = assess(vendor, server.url)
        raised = failure(vendor, server.url)
    assert reply.verdict is Verdict.MORE and [e.purpose for e in reply.exchanges] == ["assess", "repair"]
    turns = server.received[1].body.get("contents") or server.received[1].body["messages"][1:]
    assert [turn["role"] for turn in turns] == ["user", "model" if vendor == "gemini" else "assistant", "user"]
    assert "could not be used" in json.dumps(turns[-1])
    assert "more capable model" in str(raised) and len(raised.exchanges) == 2 and len(server.received) == 4


@pytest.mark.parametrize(
    "answer",
    [
        says("openai", f"<think>ready?</think>\n```json\n{json.dumps(HALT)}\n```"),
        says("openai", "", reasoning=json.dumps(HALT)),
    ],
)
def test_local_servers_wrappings_need_no_repair(answer):
    with serving(answer) as server:
        assert assess("openai", server.url).verdict is Verdict.HALT
    assert len(server.received) == 1


@both
@pytest.mark.parametrize("answer", [Answer(hangs=True), error(429, headers={"Retry-After": "80"})])
def test_a_call_or_a_back_off_gives_up_when_cancelled(vendor, answer):
    polls = iter(range(10**6))
    with serving(answer) as server, pytest.raises(Cancelled):
        reasoner = VlmReasoner(
            f"{vendor}:m", base_url=server.url, cancelled=lambda: bool(server.received) and next(polls) > 3
        )
        reasoner.assess(situation())
    assert len(server.received) == 1 and next(polls) == 5


@both
def test_a_hosted_key_stays_away_from_another_server(vendor, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "GOOGLE_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    with serving(says(vendor, HALT)) as server:
        assess(vendor, server.url)
        monkeypatch.setenv("EAFG_API_KEY", "my-server-key")
        assess(vendor, server.url)
    keyless, keyed = (str(request.headers) for request in server.received)
    assert KEY not in keyless + keyed and "my-server-key" in keyed and "Authorization" not in keyless


@both
def test_the_vendor_s_own_address_variable_gets_its_key(vendor, monkeypatch):
    with serving(says(vendor, HALT)) as server:
        monkeypatch.setenv(HOSTS[vendor].url_variable, server.url)
        monkeypatch.setenv(HOSTS[vendor].key_variables[-1], KEY + "\n")
        assert find_endpoint(HOSTS[vendor], None).url == server.url
        assess(vendor, None)
    assert {KEY, f"Bearer {KEY}"} & set(server.received[0].headers.values())


@both
def test_a_redirect_is_not_followed(vendor):
    with serving(says(vendor, HALT)) as other, serving(error(307, headers={"Location": other.url})) as server:
        assert "--base-url" in str(failure(vendor, server.url))
    assert not other.received


@both
@pytest.mark.parametrize("form", ["http://me:{key}@{host}", "http://{host}?key={key}", "http://{host}/{key}"])
def test_a_key_in_the_base_url_is_sent_but_never_shown(vendor, form, caplog):
    caplog.set_level(logging.DEBUG)
    with serving(error(403, f"{KEY} and sk-tes****6035 are no good")) as server:
        url = form.format(key=KEY, host=server.url.removeprefix("http://"))
        raised = failure(vendor, url)
    request = server.received[0]
    assert (
        KEY in request.path + base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
    )
    shown = everything_in(raised) + caplog.text + public_url(url)
    assert KEY not in shown and "*6035" not in shown


@both
def test_a_key_echoed_in_a_good_reply_is_hidden(vendor, monkeypatch):
    monkeypatch.setenv("EAFG_API_KEY", KEY)
    with serving(says(vendor, HALT | {"reason": KEY})) as server:
        reply = assess(vendor, server.url)
    assert reply.reason == "[hidden]" and KEY not in reply.exchanges[0].reply


@both
def test_a_missing_key_or_sdk_is_bad_input(vendor, monkeypatch):
    with pytest.raises(InputError, match=HOSTS[vendor].key_variables[0]):
        VlmReasoner(f"{vendor}:m")
    for name in ("openai_chat", "gemini"):
        monkeypatch.delitem(sys.modules, f"eafg_core.reasoning.vlm.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "openai" if vendor == "openai" else "google", None)
    with serving() as server, pytest.raises(InputError, match="pip install"):
        VlmReasoner(f"{vendor}:m", base_url=server.url)


@pytest.mark.parametrize("url", ["", "localhost:8000", f"ftp://{KEY}", f"http://me:{KEY}", "http://a b", "http://["])
def test_a_malformed_base_url_is_bad_input(url):
    with pytest.raises(InputError, match="base URL") as caught:
        VlmReasoner("openai:m", base_url=url)
    assert KEY not in str(caught.value) + public_url(url)


@pytest.mark.parametrize(
    "bad",
    [
        *({"timeout": value} for value in (0, float("nan"), "5")),
        *({"extra": value} for value in ([], {"stream": True}, {"a": object()})),
        *({"temperature": -1}, {"retries": -1}, {"max_images": 1.5}, {"image_size": 8}, {"max_tokens": 0}),
    ],
)
def test_a_bad_setting_is_bad_input(bad):
    with pytest.raises(InputError):
        ModelSettings(**bad)

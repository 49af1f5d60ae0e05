"""Responses of 100 MB, however they are sent, through both real SDKs."""

import gzip
import json
import tracemalloc

import pytest
import zstandard
from vlm_loopback import HALT, VARIABLES, VENDORS, Answer, says, serving, situation

from eafg_core.causes import Cause
from eafg_core.errors import ModelError
from eafg_core.reasoning.port import Verdict
from eafg_core.reasoning.vlm import ModelSettings, VlmReasoner

pytestmark = pytest.mark.parametrize("vendor", VENDORS)

MEGABYTE = b"a" * 1_000_000
GZIP = (gzip.compress(MEGABYTE),) * 100
HUGE = {
    "sized": ((MEGABYTE,) * 100, {"Content-Length": "100000000"}),
    "until the close": ((MEGABYTE,) * 100, {}),
    "chunked": ((b"f4240\r\n", MEGABYTE, b"\r\n") * 100 + (b"0\r\n\r\n",), {"Transfer-Encoding": "chunked"}),
    "gzip": (GZIP, {"Content-Encoding": "gzip"}),
    "gzip twice": ((gzip.compress(b"".join(GZIP)),), {"Content-Encoding": "gzip, gzip"}),
    "zstd": ((zstandard.compress(MEGABYTE) * 100,), {"Content-Encoding": "zstd"}),
}


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def refusal_of(vendor, answer, retries):
    """The error, and the count of requests for it. A first, sound reply loads what the SDK loads lazily."""
    with serving(says(vendor, HALT), answer) as server:
        reasoner = VlmReasoner(f"{vendor}:m", base_url=server.url, settings=ModelSettings(retries=retries))
        reasoner.assess(situation())
        tracemalloc.start()
        try:
            with pytest.raises(ModelError, match="over the limit of 4 MB") as caught:
                reasoner.assess(situation())
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak < 20_000_000
    assert all(len(exchange.reply) < 500 for exchange in caught.value.exchanges)
    return caught.value, len(server.received) - 1


@pytest.mark.parametrize("form", HUGE)
def test_a_huge_reply_is_refused_once_and_not_kept(vendor, form):
    body, headers = HUGE[form]
    error, requests = refusal_of(vendor, Answer(body, 200, headers), retries=3)
    assert (error.cause, requests) == (Cause.MODEL_FAILED, 1)


@pytest.mark.parametrize(("status", "form"), [(503, "gzip"), (401, "chunked"), (302, "sized")])
def test_a_huge_error_keeps_its_status(vendor, status, form):
    body, headers = HUGE[form]
    error, _ = refusal_of(vendor, Answer(body, status, headers), retries=0)
    assert f"HTTP {status}" in str(error)
    assert error.cause is (Cause.MODEL_FAILED if status == 302 else Cause.MODEL_UNAVAILABLE)


def test_a_compressed_reply_at_the_limit_is_read(vendor):
    body = gzip.compress(json.dumps(says(vendor, HALT).body).ljust(4_000_000).encode())
    with serving(Answer((body,), 200, {"Content-Encoding": "gzip", "Content-Length": str(len(body))})) as server:
        assert VlmReasoner(f"{vendor}:m", base_url=server.url).assess(situation()).verdict is Verdict.HALT

"""A loopback server that speaks both vendors' wire formats, and the requests that the model tests share."""

import json
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import numpy as np

from eafg_core.domain.predicate import Predicate
from eafg_core.reasoning.port import Layout, NamedFixture, NamedJoint, NamedRegion, Picture, Situation

VENDORS = ("openai", "gemini")
VARIABLES = (
    *("OPENAI_API_KEY", "OPENAI_BASE_URL", "GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
    *("EAFG_API_KEY", "GOOGLE_GENAI_API_VERSION"),
)
KEY = "sk-test-4f9a1c7e2b8d6035"

LAYOUT = Layout(
    fixtures=(NamedFixture("locker", "cabinet"), NamedFixture("bench", "counter")),
    joints=(NamedJoint("locker_door", "door", "locker"), NamedJoint("tap", "faucet", "trough")),
    regions=(NamedRegion("locker_shelf", "shelf", "locker"), NamedRegion("bench", "surface")),
    stores=("locker",),
)
PREDICATES = (
    Predicate("inspected", ("region",), "it has been looked into", evidence=True),
    Predicate("on", ("object", "surface"), "it rests there"),
)
HALT = {"summary": "s", "findings": ["f"], "missing": ["vase"], "reason": "r", "verdict": "halt", "subgoals": []}


def situation(**changes: Any) -> Situation:
    picture = Picture("inspected(locker)", np.full((48, 64, 3), (200, 30, 10), np.uint8), ("jar",))
    fields = {"goal": "fetch a vase", "layout": LAYOUT, "predicates": PREDICATES, "pictures": (picture,)}
    return Situation(**{**fields, "round": 1, "rounds": 5, **changes})


@dataclass(frozen=True)
class Answer:
    body: Any = None
    """JSON, a string that is sent as HTML, or a tuple of bytes that are sent as they are."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    hangs: bool = False


@dataclass(frozen=True)
class Received:
    path: str
    headers: Message
    body: Any


def says(vendor: str, reply: Any, finish: str = "", **message: Any) -> Answer:
    text = reply if reply is None or isinstance(reply, str) else json.dumps(reply)
    if vendor == "openai":
        message = {"role": "assistant", "content": text, **message}
        choice = {"index": 0, "finish_reason": finish or "stop", "message": message}
        return Answer({"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7}})
    content = {"content": {"role": "model", "parts": [{"text": text}]}} if text is not None else {}
    usage = {"promptTokenCount": 11, "candidatesTokenCount": 4, "thoughtsTokenCount": 3}
    return Answer({"candidates": [{**content, "finishReason": finish or "STOP"}], "usageMetadata": usage})


def error(status: int, message: str = "no", headers: dict[str, str] | None = None, **fields: Any) -> Answer:
    return Answer({"error": {"message": message, **fields}}, status, headers or {})


def _failures(vendor: str) -> dict[str, tuple[Answer, str, bool]]:
    shared = {
        "401": (error(401, f"Incorrect API key provided: {KEY}"), "Set EAFG_API_KEY", False),
        "400": (error(400, "temperature is not supported"), "--temperature", False),
        "404": (error(404), "the model's ID", False),
        "429": (error(429), "Wait and try again", True),
        "500": (error(500), "Try again later", True),
        "502 as html": (Answer("<h1>Bad gateway</h1>", 502), "Try again later", True),
        "html": (Answer(f"<html>halt {KEY}</html>"), "Check --base-url", False),
        "no text": (says(vendor, None), "was empty. Try again", True),
    }
    if vendor == "openai":
        return shared | {
            "refusal": (says(vendor, HALT, refusal="I cannot help"), "Reword the goal", False),
            "filtered": (says(vendor, HALT, "content_filter"), "Reword the goal", False),
            "cut short": (says(vendor, HALT, "length"), "Raise --max-tokens", False),
            "other finish": (says(vendor, HALT, "abort"), "Try again", False),
            "empty": (Answer({"choices": []}), "was empty. Try again", True),
            "no message": (Answer({"choices": [{"finish_reason": "stop"}]}), "Check --base-url", False),
            "no credit": (error(429, code="insufficient_quota"), "billing", False),
        }
    return shared | {
        "refusal": (Answer({"promptFeedback": {"blockReason": "SAFETY"}}), "Reword the goal", False),
        "filtered": (says(vendor, None, "SAFETY"), "Reword the goal", False),
        "cut short": (says(vendor, HALT, "MAX_TOKENS"), "Raise --max-tokens", False),
        "other finish": (says(vendor, HALT, "OTHER"), "Try again", False),
        "empty": (Answer({"modelVersion": "m"}), "was empty. Try again", True),
        "bad key": (error(400, details=[{"reason": "API_KEY_INVALID"}]), "Set EAFG_API_KEY", False),
    }


FAILURES = {(vendor, name): case for vendor in VENDORS for name, case in _failures(vendor).items()}
"""Each answer, the advice that it should lead to, and whether it is worth a retry."""


@dataclass
class Server:
    url: str
    received: list[Received]


@contextmanager
def serving(*answers: Answer) -> Iterator[Server]:
    """Gives the answers in order, and then the last one again."""
    received: list[Received] = []
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            received.append(Received(self.path, self.headers, body))
            answer = answers[min(len(received), len(answers)) - 1]
            if answer.hangs:
                closing.wait()
                return
            html = isinstance(answer.body, str)
            with suppress(ConnectionError):
                self.send_response(answer.status)
                for name, value in {
                    "Content-Type": "text/html" if html else "application/json",
                    **answer.headers,
                }.items():
                    self.send_header(name, value)
                self.end_headers()
                if isinstance(answer.body, tuple):
                    self.wfile.writelines(answer.body)
                    return
                self.wfile.write((answer.body if html else json.dumps(answer.body)).encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Server(f"http://127.0.0.1:{server.server_port}/v1", received)
        finally:
            closing.set()
            server.shutdown()


@contextmanager
def refusing() -> Iterator[str]:
    """The address of a port of our own on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}/v1"

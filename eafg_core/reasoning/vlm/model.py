"""Asking a model until its reply fits a schema, within bounds: a deadline, a few retries and one repair."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, ModelError
from eafg_core.perception.annotation import encode_png
from eafg_core.reasoning.model_settings import ModelSettings
from eafg_core.reasoning.port import Exchange
from eafg_core.reasoning.vlm import faults
from eafg_core.reasoning.vlm.prompts import Prompts
from eafg_core.reasoning.vlm.provider import Chat, Completion, Turn
from eafg_core.reasoning.vlm.replies import Misfit, Reply, parse
from eafg_core.reasoning.vlm.vendors import open_provider

FIRST_WAIT = 1.0
"""Seconds before the first retry. It doubles each time."""
LONGEST_WAIT = 90.0
_POLL = 0.05

R = TypeVar("R", bound=Reply)


class NoUsableReply(ModelError):
    """Carries the call's exchanges, the failed ones too, for the record."""

    def __init__(self, message: str, exchanges: Sequence[Exchange] = (), cause: Cause = Cause.MODEL_FAILED) -> None:
        super().__init__(message)
        self.exchanges, self.cause = tuple(exchanges), cause


class Model:
    def __init__(
        self, name: str, base_url: str | None, settings: ModelSettings, prompts: Prompts, cancelled: Callable[[], bool]
    ) -> None:
        self._name, self._settings, self._prompts, self._cancelled = name, settings, prompts, cancelled
        self._provider, self._endpoint = open_provider(name, base_url, settings)

    def ask(
        self,
        purpose: str,
        system: str,
        text: str,
        images: Sequence[NDArray[np.uint8]],
        shape: type[R],
        schema: Mapping[str, Any],
        record: list[Exchange],
    ) -> R:
        """The reply. Each request that was sent for it is added to `record`."""
        chat = Chat(purpose, system, (Turn(text, tuple(map(encode_png, images))),), schema)
        answer = self._insist(purpose, chat, images, record)
        try:
            return parse(shape, answer)
        except Misfit as misfit:
            complaint = self._prompts.fill("repair", problem=str(misfit))
        chat = replace(chat, turns=(*chat.turns, Turn(answer, by_model=True), Turn(complaint)))
        try:
            return parse(shape, self._insist("repair", chat, images, record))
        except Misfit as misfit:
            fault = (
                f"the reply did not fit its schema, even after a repair ({faults.quoted(self._endpoint, misfit)}). "
                "Use a server that enforces JSON schemas, or a more capable model"
            )
        raise self._failure(fault, record)

    def _insist(self, purpose: str, chat: Chat, images: Sequence[NDArray[np.uint8]], record: list[Exchange]) -> str:
        """The text of a whole reply, with retries after passing faults."""
        prompt = _transcript(chat)
        tries = timeouts = 0
        while True:
            got = self._send(chat)
            # JSON can spell half a surrogate pair, which no file can hold.
            text = self._endpoint.hide(got.text.encode(errors="replace").decode())
            shown = f"{text}\n\n[not used: {got.fault}]".lstrip() if got.fault else text
            record.append(Exchange(purpose, prompt, shown, tuple(images), got.input_tokens, got.output_tokens))
            if not got.fault:
                return text
            tries, timeouts = tries + 1, timeouts + got.timed_out
            # A second timeout means that the model is too slow, and more tries would only queue up behind it.
            if not got.passing or tries > self._settings.retries or timeouts > 1:
                raise self._failure(got.fault + (f" (tried {tries} times)" if tries > 1 else ""), record, got.outage)
            if got.wait is not None and got.wait > LONGEST_WAIT:
                raise self._failure(f"{got.fault} (the server asks for a wait of {got.wait:.0f} s)", record, got.outage)
            self._wait(threading.Event(), max(got.wait or 0.0, min(FIRST_WAIT * 2 ** min(tries - 1, 10), LONGEST_WAIT)))

    def _send(self, chat: Chat) -> Completion:
        """One request, on a thread of its own: an SDK's call cannot be interrupted, and its timeout is for one read."""
        results: list[Completion] = []
        done = threading.Event()

        def work() -> None:
            try:
                with self._endpoint.hidden_from_logs():
                    results.append(self._provider.complete(chat))
            except Exception as error:
                # Both SDKs trip in many ways over a body of another shape.
                results.append(faults.not_the_api(self._endpoint, f"{type(error).__name__}: {error}"))
            finally:
                done.set()

        self._check_cancelled()
        threading.Thread(target=work, name="model request", daemon=True).start()
        self._wait(done, self._settings.timeout)
        return results[0] if results else faults.timed_out(self._settings.timeout)

    def _wait(self, event: threading.Event, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0 and not event.wait(min(left, _POLL)):
            self._check_cancelled()

    def _check_cancelled(self) -> None:
        if self._cancelled():
            raise Cancelled("the run was cancelled while it waited for the model")

    def _failure(self, fault: str, record: Sequence[Exchange], outage: bool = False) -> NoUsableReply:
        cause = Cause.MODEL_UNAVAILABLE if outage else Cause.MODEL_FAILED
        return NoUsableReply(f"{self._name} at {self._endpoint}: {fault}.", record, cause)


def _transcript(chat: Chat) -> str:
    turns = (f"[{'model' if turn.by_model else 'user'}]\n{turn.text}" for turn in chat.turns)
    return "\n\n".join((f"[system]\n{chat.system}", *turns))

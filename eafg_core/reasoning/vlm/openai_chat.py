"""OpenAI's Chat Completions, which most other servers speak too."""

import base64
from dataclasses import replace
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from eafg_core.reasoning.model_settings import ModelSettings
from eafg_core.reasoning.vlm import faults, reply_limit
from eafg_core.reasoning.vlm.endpoint import Endpoint
from eafg_core.reasoning.vlm.provider import Chat, Completion, Turn

_FINISHED = ("stop", "eos", "eos_token", "end_turn")
"""Finish reasons of a complete reply, across compatible servers."""


class OpenAiProvider:
    def __init__(self, model: str, endpoint: Endpoint, settings: ModelSettings) -> None:
        self._model, self._endpoint, self._settings = model, endpoint, settings
        self._client = openai.OpenAI(
            # Given no key, the SDK would take the hosted one from the environment.
            api_key=endpoint.key or "none",
            admin_api_key="",
            base_url=endpoint.url,
            timeout=settings.timeout,
            max_retries=0,
            default_query=endpoint.query,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not endpoint.is_local,
                event_hooks={"response": [reply_limit.read_within_limit]},
            ),
        )
        self._headers: dict[str, str | openai.Omit] = {}
        if not endpoint.key:
            self._headers["Authorization"] = openai.omit
        if not endpoint.key_variable.startswith("OPENAI"):
            self._headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._headers |= endpoint.headers

    def complete(self, chat: Chat) -> Completion:
        given: dict[str, Any] = {
            "temperature": self._settings.temperature,
            "reasoning_effort": self._settings.reasoning_effort,
            "max_completion_tokens": self._settings.max_tokens,
        }
        try:
            response = self._client.chat.completions.create(
                model=self._model,
                messages=[{"role": "system", "content": chat.system}, *map(_message, chat.turns)],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": chat.name, "strict": True, "schema": dict(chat.schema)},
                },
                extra_headers=self._headers,
                extra_body=dict(self._settings.extra) or None,
                **{name: value for name, value in given.items() if value is not None},
            )
        except reply_limit.ReplyTooLarge:
            return Completion(fault=reply_limit.TOO_LARGE)
        except openai.APITimeoutError:
            return faults.timed_out(self._settings.timeout)
        except openai.APIConnectionError as error:
            return faults.unreachable(self._endpoint, error.__cause__ or error)
        except openai.APIStatusError as error:
            message = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            wait = faults.retry_after(error.response.headers)
            return faults.rejected(self._endpoint, error.status_code, message or "no message", wait, str(error.code))
        # The SDK hands back a body that is not JSON as it is.
        if not isinstance(response, ChatCompletion):
            return faults.not_the_api(self._endpoint, response)
        return self._read(response)

    def _read(self, response: ChatCompletion) -> Completion:
        usage = response.usage
        counted = Completion("", int(usage.prompt_tokens or 0), int(usage.completion_tokens or 0)) if usage else None
        completion = counted or Completion()
        if not response.choices:
            # Some gateways report an error under status 200.
            error = getattr(response, "error", None)
            fault = faults.unfinished(self._endpoint, error) if error else faults.EMPTY
            return replace(completion, fault=fault, passing=True)
        reason, message = response.choices[0].finish_reason, response.choices[0].message
        completion = replace(completion, text=_text(message))
        if message.refusal or reason == "content_filter":
            return replace(completion, fault=faults.refused(self._endpoint, message.refusal or reason))
        if reason == "length":
            return replace(completion, fault=faults.CUT_SHORT)
        if reason and reason not in _FINISHED:
            return replace(completion, fault=faults.unfinished(self._endpoint, reason))
        return completion if completion.text.strip() else replace(completion, fault=faults.EMPTY, passing=True)


def _message(turn: Turn) -> Any:
    if turn.by_model or not turn.images:
        return {"role": "assistant" if turn.by_model else "user", "content": turn.text}
    urls = (f"data:image/png;base64,{base64.b64encode(image).decode()}" for image in turn.images)
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [*images, {"type": "text", "text": turn.text}]}


def _text(message: Any) -> str:
    if isinstance(message.content, list):
        return "".join(part["text"] for part in message.content if part.get("type") == "text")
    if message.content and message.content.strip():
        return message.content
    # Some servers put the whole answer in the field meant for thinking.
    thought = (getattr(message, "reasoning", None) or getattr(message, "reasoning_content", None) or "").strip()
    return thought if thought.startswith("{") else ""

"""Google's Gemini API."""

import os
from dataclasses import replace
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from eafg_core.errors import InputError, unknown
from eafg_core.reasoning.model_settings import ModelSettings
from eafg_core.reasoning.vlm import faults, reply_limit
from eafg_core.reasoning.vlm.endpoint import Endpoint
from eafg_core.reasoning.vlm.provider import Chat, Completion, Turn

_REFUSALS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED", "SPII", "ARMOR")


class GeminiProvider:
    def __init__(self, model: str, endpoint: Endpoint, settings: ModelSettings) -> None:
        if any(mark in model for mark in ("..", "?", "&", "#")):
            raise InputError(f"{model!r} is not the ID of a Gemini model")
        self._model, self._endpoint, self._settings = model, endpoint, settings
        self._thinking = _thinking(settings.reasoning_effort)
        self._client = genai.Client(
            vertexai=False,
            # Given no key, the SDK would take the hosted one from the environment.
            api_key=endpoint.key or "none",
            http_options=types.HttpOptions(
                base_url=endpoint.url,
                api_version=_api_version(endpoint.url),
                headers=dict(endpoint.headers),
                timeout=max(1, round(settings.timeout * 1000)),
                extra_body=dict(settings.extra) or None,
                # The SDK's other choice, httpx, decompresses without bounds.
                httpx_client=httpx2.Client(
                    # A redirect would carry the key's header to another host.
                    follow_redirects=False,
                    trust_env=not endpoint.is_local,
                    verify=httpx2.create_ssl_context(),
                    params=dict(endpoint.query),
                    event_hooks={"response": [reply_limit.read_within_limit]},
                ),
            ),
        )

    def complete(self, chat: Chat) -> Completion:
        config = types.GenerateContentConfig(
            system_instruction=chat.system,
            response_mime_type="application/json",
            response_json_schema=dict(chat.schema),
            temperature=self._settings.temperature,
            max_output_tokens=self._settings.max_tokens,
            thinking_config=self._thinking,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        contents: list[Any] = [_content(turn) for turn in chat.turns]
        try:
            response = self._client.models.generate_content(model=self._model, contents=contents, config=config)
        except errors.APIError as error:
            return self._rejected(error)
        except reply_limit.ReplyTooLarge:
            return Completion(fault=reply_limit.TOO_LARGE)
        except httpx2.TimeoutException:
            return faults.timed_out(self._settings.timeout)
        except httpx2.TransportError as error:
            return faults.unreachable(self._endpoint, error)
        return self._read(response)

    def _rejected(self, error: errors.APIError) -> Completion:
        wait, code = faults.retry_after(getattr(error.response, "headers", {})), ""
        body = error.details.get("error") if isinstance(error.details, dict) else None
        for detail in (body.get("details") or ()) if isinstance(body, dict) else ():
            if isinstance(detail, dict):
                code = code or str(detail.get("reason", ""))
                wait = wait or faults.seconds_in(str(detail.get("retryDelay", "")).removesuffix("s")) or wait
        return faults.rejected(self._endpoint, error.code, error.message or error.details, wait, code)

    def _read(self, response: types.GenerateContentResponse) -> Completion:
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
        completion = Completion("", usage.prompt_token_count or 0, written)
        if response.prompt_feedback and response.prompt_feedback.block_reason:
            return replace(completion, fault=faults.refused(self._endpoint, response.prompt_feedback.block_reason.name))
        if not response.candidates:
            return replace(completion, fault=faults.EMPTY, passing=True)
        candidate = response.candidates[0]
        parts = (candidate.content.parts if candidate.content else None) or ()
        completion = replace(completion, text="".join(part.text for part in parts if part.text and not part.thought))
        reason = candidate.finish_reason.name if candidate.finish_reason else "no finish reason"
        if reason == "MAX_TOKENS":
            return replace(completion, fault=faults.CUT_SHORT)
        if any(word in reason for word in _REFUSALS):
            return replace(completion, fault=faults.refused(self._endpoint, reason))
        if reason != "STOP":
            return replace(completion, fault=faults.unfinished(self._endpoint, reason))
        return completion if completion.text.strip() else replace(completion, fault=faults.EMPTY, passing=True)


def _api_version(url: str) -> str | None:
    """The API version for the SDK to append. Its default, v1, lacks some models, such as the `-latest` aliases."""
    if url.rstrip("/").endswith(("/v1", "/v1beta", "/v1alpha")):
        return ""
    return None if os.environ.get("GOOGLE_GENAI_API_VERSION") else "v1beta"


def _content(turn: Turn) -> types.Content:
    images = [types.Part.from_bytes(data=image, mime_type="image/png") for image in turn.images]
    return types.Content(role="model" if turn.by_model else "user", parts=[*images, types.Part(text=turn.text)])


def _thinking(effort: str | None) -> types.ThinkingConfig | None:
    """Newer models take a level, and older ones a budget of tokens."""
    if effort is None:
        return None
    if effort == "none" or effort.isdigit():
        return types.ThinkingConfig(thinking_budget=0 if effort == "none" else int(effort))
    levels = {level.name.lower(): level for level in types.ThinkingLevel if "_" not in level.name}
    if effort not in levels:
        raise unknown("reasoning effort", effort, [*levels, "none"])
    return types.ThinkingConfig(thinking_level=levels[effort])

"""Trying a model: whether it keeps to a schema, sees images, and takes a full-sized request uncut."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from eafg.config import MODEL_SETTINGS
from eafg.doctor.finding import Finding, State
from eafg_core.perception.annotation import Image
from eafg_core.reasoning.port import Exchange
from eafg_core.reasoning.vlm import ModelSettings, NoUsableReply
from eafg_core.reasoning.vlm.model import Model, R
from eafg_core.reasoning.vlm.prompts import Prompts
from eafg_core.reasoning.vlm.replies import Reply
from eafg_core.reasoning.vlm.schemas import constrained, schema_of

_SYSTEM = "You answer in JSON."
_SHOWN = {"green": (20, 170, 40), "yellow": (250, 225, 20)}
"""A model that is shown nothing may guess one of them, but hardly both."""
_WORDS = ("walnut", "harbour", "violin")
_LINES = 240
"""About 13,000 characters, which is more than the text of a late round in a large kitchen."""
_SMALL = 256


class _Stock(Reply):
    fruit: str
    pieces: int
    verdict: Literal["in_stock", "sold_out"]


class _Colour(Reply):
    colour: Literal["red", "blue", "green", "yellow", "black", "white", "no_image"]


class _Words(Reply):
    first: str
    second: str
    third: str


def findings(options: dict[str, Any]) -> Iterator[Finding]:
    if options["model"] == "offline":
        yield Finding("model", State.OK, "offline is a set of rules, so there is nothing to try")
        return
    probe = _Probe(options)
    for subject, test in ("schema", probe.schema), ("images", probe.images), ("request size", probe.size):
        try:
            yield Finding(subject, *test())
        except NoUsableReply as error:
            fault, _, remedy = str(error).rpartition(". ")
            answered = any(exchange.input_tokens or "[not used: " not in exchange.reply for exchange in error.exchanges)
            if subject == "schema" and not answered:
                yield Finding("server", State.FAILED, fault, remedy)
                return
            yield Finding(subject, State.FAILED, fault, remedy)


class _Probe:
    """Each test gives a state, a detail and a remedy."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._settings = ModelSettings(**{name: options[name] for name in MODEL_SETTINGS if name in options})
        prompts = Prompts(options.get("prompts"))
        self._model = Model(options["model"], options.get("base_url"), self._settings, prompts, lambda: False)
        self._record: list[Exchange] = []

    def schema(self) -> tuple[State, str, str]:
        """The fields are named in the schema alone."""
        self._ask("There are three apples on the shelf. Report on the stock.", [], _Stock)
        if self._record[-1].purpose == "repair":
            remedy = "use a server that enforces JSON schemas. A run allows one repair for each request"
            return State.FAILED, "the reply fitted only once the model had been told what was wrong", remedy
        return State.OK, "the reply kept to a schema that the prompt did not describe", ""

    def images(self) -> tuple[State, str, str]:
        if not self._settings.max_images:
            return State.MISSING, "none is sent with --max-images 0", "leave that option out"
        question, edge = "What colour is the image?", min(_SMALL, self._settings.image_size)
        said = [self._ask(question, [_filled(colour, edge)], _Colour).colour for colour in _SHOWN.values()]
        if said != list(_SHOWN):
            remedy = "use a model that takes images. On llama.cpp, start the server with --mmproj"
            return State.FAILED, f"shown {' and '.join(_SHOWN)}, it said {' and '.join(said)}", remedy
        return State.OK, "it named the colours of two images", ""

    def size(self) -> tuple[State, str, str]:
        """A server may cut the start, the middle or the end, so a word stands at each."""
        half = "\n".join(f"Note {n}: shelf {n % 17} was inspected, and nothing was new." for n in range(_LINES // 2))
        first, second, third = (
            f"The {place} word is {word}." for place, word in zip(_Words.model_fields, _WORDS, strict=True)
        )
        text = "\n".join((first, half, second, half, third, "Give the first, the second and the third word."))
        images = [_filled((128, 128, 128), self._settings.image_size)] * self._settings.max_images
        said = self._ask(text, images, _Words).model_dump()
        sent = f"{len(text):,} characters and {len(images)} images of {self._settings.image_size} pixels"
        if tokens := self._record[-1].input_tokens:
            sent += f", which the server counted as {tokens:,} tokens"
        parts = zip(("start", "middle", "end"), _WORDS, said.values(), strict=True)
        if lost := [part for part, word, answer in parts if word not in answer.lower()]:
            remedy = (
                "raise the server's context size (OLLAMA_CONTEXT_LENGTH, --ctx-size, --max-model-len), or lower "
                "--max-images and --image-size. If the context is larger than that count, the model is too weak"
            )
            return State.FAILED, f"it lost the {' and the '.join(lost)} of {sent}", remedy
        return State.OK, f"it recalled the start, the middle and the end of {sent}", ""

    def _ask(self, text: str, images: Sequence[Image], shape: type[R]) -> R:
        schema = constrained(schema_of(shape), {}) if self._settings.constrain else schema_of(shape)
        self._record = []
        return self._model.ask("doctor", _SYSTEM, text, images, shape, schema, self._record)


def _filled(colour: tuple[int, int, int], edge: int) -> Image:
    return np.full((edge, edge, 3), colour, np.uint8)

"""The keys of a suite file."""

import math
from functools import partial
from typing import Annotated, Any, Literal, Self

import pydantic

from eafg.config import MODEL_SETTINGS, OPTIONS, VLM_OPTIONS, RunConfig, keywords_of
from eafg.plugins.components import MODELS, is_vlm
from eafg.plugins.loader import names_code
from eafg_core.errors import InputError, unknown
from eafg_core.files import Spec, checked_name, one_or_many
from eafg_core.files.fields import Fact, Facts, Words
from eafg_core.option import Option
from eafg_core.reasoning.model_settings import ModelSettings

MOST_RUNS = 100_000
MOST_SEED = 2**62
_NO_VARIANT = ("scene", "seed", "gate", "model", "cookbook", *VLM_OPTIONS, "actions", "solver", "out", "gui")
"""The options that an entry of `options` may not set: those of a suite's other axes, and those that no file sets."""


def _no_code(option: str, value: Any) -> Any:
    """A suite is data, and may come from anyone."""
    if names_code(value) and not is_vlm(value):
        others = f", beside a {option} for each one to compare it with" if option in ("--gate", "--model") else ""
        raise ValueError(f"a file loads no code: give it on the command line, as {option} {value!r:.80}{others}")
    return value


def _known_model(written: str) -> str:
    """With the vendor in lower case. The ID stays as its server spells it."""
    vendor, colon, name = written.strip().partition(":")
    model = vendor.lower() + colon + name
    if model != "offline" and not is_vlm(model):
        _no_code("--model", written)
        raise ValueError(str(unknown("model", written[:80], MODELS)))
    return model


def _variant_key(each: Option) -> tuple[Any, Any]:
    """An option as the annotation and the field of a pydantic model."""
    kind: Any = each.kind
    if each.plugin:
        kind = Annotated[str, pydantic.AfterValidator(partial(_no_code, f"--{each.name.replace('_', '-')}"))]
    elif each.choices:
        kind = Literal[each.choices]
    limits: dict[str, Any] = {key: at for key, at in (("ge", each.least), ("le", each.most)) if math.isfinite(at)}
    return kind | None if each.default is None else kind, pydantic.Field(each.default, description=each.help, **limits)


def _setting_key(each: Option) -> tuple[Any, Any]:
    """Likewise for a model's setting, which is `None` unless the file gives it."""
    kind: Any = dict[str, Any] if each.kind is dict else each.kind
    return kind | None, pydantic.Field(None, description=each.help, repr=not each.secret)


_with_keys: Any = partial(pydantic.create_model, "DerivedKeys", __base__=Spec)
_VlmKeys = _with_keys(**{name: _setting_key(OPTIONS[name]) for name in VLM_OPTIONS})
_VariantKeys = _with_keys(**{name: _variant_key(each) for name, each in OPTIONS.items() if name not in _NO_VARIANT})
Name = Annotated[str, pydantic.AfterValidator(checked_name)]
Gate = Literal["off", "paper", "audited"]
_BundledGate = Annotated[Gate, pydantic.BeforeValidator(partial(_no_code, "--gate"))]


class Scenario(Spec):
    """A goal in a scene. A run succeeds when all of `steps`, `facts`, `outcome` and `uninspected` are met."""

    goal: str
    """What the robot is told."""
    scene: str | dict[str, Any] = str(RunConfig.scene)
    """A bundled scene, a file from the suite's folder, or the content of a scene file."""
    steps: dict[Name, Fact] = pydantic.Field(default_factory=dict)
    """Facts that each get a completion rate."""
    facts: Facts = ()
    """What must be true at the end."""
    outcome: Literal["completed", "failed", "halted", "inconclusive"] | None = None
    """How the run must end."""
    uninspected: Words = ()
    """Regions that the result must name as not cleared."""
    missing: Words = ()
    """What the goal requires and the scene lacks."""
    sought: Words = ()
    """The objects that the goal needs. For SPL, each run is made once more with the robot told where they are."""

    @pydantic.model_validator(mode="after")
    def _says_what_success_is(self) -> Self:
        if not (self.steps or self.facts or self.outcome):
            raise ValueError("say what counts as success, with steps, facts or outcome")
        return self


class Model(_VlmKeys):  # type: ignore[misc,valid-type]
    """A model, with the settings that `eafg run` takes as options."""

    model: Annotated[str, pydantic.AfterValidator(_known_model)]
    """`offline`, `openai:ID` or `gemini:ID`."""
    name: Name | None = None
    """Tells apart two entries of one model."""
    cookbook: str | None = None
    """For `offline`: a file with recipes of your own."""

    @pydantic.field_validator(*MODEL_SETTINGS)
    @classmethod
    def _as_a_run_takes_it(cls, value: Any, field: pydantic.ValidationInfo) -> Any:
        try:
            ModelSettings(**({} if value is None else {str(field.field_name): value}))
        except InputError as error:
            raise ValueError(str(error)) from None
        return value

    @property
    def label(self) -> str:
        return self.name or self.model

    def keywords(self) -> dict[str, Any]:
        """As `RunConfig` takes them."""
        return keywords_of(self.model_dump(exclude={"name"}, exclude_none=True))


class Variant(_VariantKeys):  # type: ignore[misc,valid-type]
    """One entry of the `options` axis."""


_by_name = pydantic.BeforeValidator(lambda own: {"model": own} if isinstance(own, str) else own, str | Model)
AnyModel = Annotated[Model, _by_name]
AnyVariant = Annotated[Variant, pydantic.BeforeValidator(lambda own: own or {}, json_schema_input_type=Variant | None)]


class SuiteFile(Spec):
    """A suite: each scenario is run under each gate, model and entry of `options`."""

    scenarios: Annotated[dict[Name, Scenario], pydantic.Field(min_length=1)]
    """By name."""
    gates: Annotated[tuple[_BundledGate, ...], one_or_many(Gate)] = ()
    """By default `audited`."""
    models: Annotated[tuple[AnyModel, ...], one_or_many(str | Model)] = ()
    """By default `offline`."""
    options: dict[Name, AnyVariant] = pydantic.Field(default_factory=dict)
    """Further conditions to compare, by name."""
    runs: Annotated[int, pydantic.Field(ge=1, le=MOST_RUNS)] = 20
    """Of each condition, with a seed each."""
    first_seed: Annotated[int, pydantic.Field(ge=0, le=MOST_SEED)] = 0
    """The other seeds follow it."""
    token_cap: Annotated[int, pydantic.Field(ge=1)] | None = None
    """No run begins that is expected to take the models past this many tokens."""
    metrics: Words = ()
    """The columns of the table; all that apply when empty."""

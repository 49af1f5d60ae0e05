"""The keys of a suite file."""

import re
from typing import Annotated, Any, Literal, Self

import pydantic

from eafg_core.episode.options import MOST_ROUNDS
from eafg_core.errors import InputError
from eafg_core.files import Spec, canonical
from eafg_core.world import literals

MOST_RUNS = 100_000
MOST_SEED = 2**62


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", text):
        raise ValueError(f"{text!r:.80} is no name: use up to 64 letters, digits and _ . -")
    return text


def _fact(text: str) -> str:
    try:
        fact = literals.Literal.parse(text)
    except InputError as error:
        raise ValueError(f"{error}; inside {{ }}, a literal with a comma needs quotes") from None
    return str(literals.Literal(fact.predicate, tuple(map(canonical, fact.args))))


def _listed(value: Any) -> Any:
    """One value stands for a list of one."""
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _whole_literals(value: Any) -> Any:
    """YAML splits `[in(a, b)]` at the comma."""
    whole: list[Any] = []
    for part in _listed(value):
        if whole and isinstance(whole[-1], str) and whole[-1].count("(") > whole[-1].count(")"):
            whole[-1] += f", {part}"
        else:
            whole.append(part)
    return whole


def _keyword(value: Any) -> Any:
    return canonical(value) if isinstance(value, str) else value


def _no_truth_value(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _model(value: Any) -> Any:
    return {"model": value} if isinstance(value, str) else value


Name = Annotated[str, pydantic.AfterValidator(_name)]
Fact = Annotated[str, pydantic.AfterValidator(_fact)]
Facts = Annotated[tuple[Fact, ...], pydantic.BeforeValidator(_whole_literals)]
Words = Annotated[tuple[Annotated[str, pydantic.AfterValidator(canonical)], ...], pydantic.BeforeValidator(_listed)]
Count = Annotated[int, pydantic.BeforeValidator(_no_truth_value)]
Gate = Annotated[Literal["off", "paper", "audited"], pydantic.BeforeValidator(_keyword)]


class Scenario(Spec):
    """A goal in a scene. A run succeeds when all of `steps`, `facts`, `outcome` and `uninspected` are met."""

    goal: str
    scene: str | dict[str, Any] = "kitchen"
    steps: dict[Name, Fact] = pydantic.Field(default_factory=dict)
    """Facts that each get a completion rate."""
    facts: Facts = ()
    outcome: Annotated[
        Literal["completed", "failed", "halted", "inconclusive"] | None, pydantic.BeforeValidator(_keyword)
    ] = None
    uninspected: Words = ()
    """Regions that the result must name as not cleared."""
    missing: Words = ()
    """What the goal requires and the scene lacks."""

    @pydantic.model_validator(mode="after")
    def _says_what_success_is(self) -> Self:
        if not (self.steps or self.facts or self.outcome):
            raise ValueError("say what counts as success, with steps, facts or outcome")
        return self


class Model(Spec):
    model: str
    name: Name | None = None
    """Tells apart two entries of one model."""
    base_url: str | None = pydantic.Field(default=None, repr=False)
    prompts: str | None = None
    timeout: float | None = None
    retries: Count | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    max_images: Count | None = None
    image_size: Count | None = None
    max_tokens: Count | None = None
    constrain: bool | None = None
    extra: dict[str, Any] | None = pydantic.Field(default=None, repr=False)

    @property
    def label(self) -> str:
        return self.name or self.model


class Variant(Spec):
    """One entry of the `options` axis."""

    robot: str = "pr2"
    rounds: Annotated[Count, pydantic.Field(ge=1, le=MOST_ROUNDS)] = 5
    mosaic: bool = True
    findings: bool = True
    labels: bool = True


AnyVariant = Annotated[Variant, pydantic.BeforeValidator(lambda value: value or {})]


class SuiteFile(Spec):
    scenarios: Annotated[dict[Name, Scenario], pydantic.Field(min_length=1)]
    gates: Annotated[tuple[Gate, ...], pydantic.BeforeValidator(_listed)] = ()
    models: Annotated[
        tuple[Annotated[Model, pydantic.BeforeValidator(_model)], ...], pydantic.BeforeValidator(_listed)
    ] = ()
    options: dict[Name, AnyVariant] = pydantic.Field(default_factory=dict)
    runs: Annotated[Count, pydantic.Field(ge=1, le=MOST_RUNS)] = 20
    first_seed: Annotated[Count, pydantic.Field(ge=0, le=MOST_SEED)] = 0
    token_cap: Annotated[Count, pydantic.Field(ge=1)] | None = None
    metrics: Words = ()
    """The columns of the table; all that apply when empty."""

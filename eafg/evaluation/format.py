"""The keys of a suite file."""

from typing import Annotated, Any, Literal, Self

import pydantic

from eafg_core.episode.options import MOST_ROUNDS
from eafg_core.errors import InputError
from eafg_core.files import Spec, canonical, checked_name, one_or_many
from eafg_core.world import literals

MOST_RUNS = 100_000
MOST_SEED = 2**62


def _fact(text: str) -> str:
    try:
        fact = literals.Literal.parse(text)
    except InputError as error:
        raise ValueError(f"{error}; inside {{ }}, a literal with a comma needs quotes") from None
    return str(literals.Literal(fact.predicate, tuple(map(canonical, fact.args))))


def _whole_literals(value: list[Any]) -> Any:
    """YAML splits `[in(a, b)]` at the comma."""
    whole: list[Any] = []
    for part in value:
        if whole and isinstance(whole[-1], str) and whole[-1].count("(") > whole[-1].count(")"):
            whole[-1] += f", {part}"
        else:
            whole.append(part)
    return whole


def _model(value: Any) -> Any:
    return {"model": value} if isinstance(value, str) else value


Name = Annotated[str, pydantic.AfterValidator(checked_name)]
Fact = Annotated[str, pydantic.AfterValidator(_fact)]
Facts = Annotated[tuple[Fact, ...], pydantic.BeforeValidator(_whole_literals), one_or_many(str)]
Words = Annotated[tuple[Annotated[str, pydantic.AfterValidator(canonical)], ...], one_or_many(str)]
Gate = Literal["off", "paper", "audited"]


class Scenario(Spec):
    """A goal in a scene. A run succeeds when all of `steps`, `facts`, `outcome` and `uninspected` are met."""

    goal: str
    """What the robot is told."""
    scene: str | dict[str, Any] = "kitchen"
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

    @pydantic.model_validator(mode="after")
    def _says_what_success_is(self) -> Self:
        if not (self.steps or self.facts or self.outcome):
            raise ValueError("say what counts as success, with steps, facts or outcome")
        return self


class Model(Spec):
    """A model, with the settings that `eafg run` takes as options."""

    model: str
    """`offline`, `openai:ID` or `gemini:ID`."""
    name: Name | None = None
    """Tells apart two entries of one model."""
    base_url: str | None = pydantic.Field(default=None, repr=False)
    prompts: str | None = None
    timeout: float | None = None
    retries: int | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    max_images: int | None = None
    image_size: int | None = None
    max_tokens: int | None = None
    constrain: bool | None = None
    extra: dict[str, Any] | None = pydantic.Field(default=None, repr=False)

    @property
    def label(self) -> str:
        return self.name or self.model


class Variant(Spec):
    """One entry of the `options` axis."""

    robot: str = "pr2"
    rounds: Annotated[int, pydantic.Field(ge=1, le=MOST_ROUNDS)] = 5
    mosaic: bool = True
    findings: bool = True
    labels: bool = True


AnyModel = Annotated[Model, pydantic.BeforeValidator(_model, json_schema_input_type=str | Model)]
AnyVariant = Annotated[Variant, pydantic.BeforeValidator(lambda own: own or {}, json_schema_input_type=Variant | None)]


class SuiteFile(Spec):
    """A suite: each scenario is run under each gate, model and entry of `options`."""

    scenarios: Annotated[dict[Name, Scenario], pydantic.Field(min_length=1)]
    """By name."""
    gates: Annotated[tuple[Gate, ...], one_or_many(Gate)] = ()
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

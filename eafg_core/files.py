"""Reading the YAML files that users write."""

from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml

from eafg_core.errors import InputError

DATA = Path(__file__).parent / "data"


class Spec(pydantic.BaseModel):
    """The base of every part of a file: no unknown key, no NaN."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


_Spec = TypeVar("_Spec", bound=Spec)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file."""
    try:
        content = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected keys and values")
    return content


def validate(spec: type[_Spec], content: object, path: Path) -> _Spec:
    """Check what was read from `path` against `spec`."""
    try:
        return spec.model_validate(content)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error

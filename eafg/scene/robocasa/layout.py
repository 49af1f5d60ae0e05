"""The keys of a RoboCasa layout file that bear on its geometry. Lengths are in metres and angles in radians."""

import difflib
import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import pydantic
import yaml

from eafg_core.errors import InputError
from eafg_core.files import read_text
from eafg_core.files.document import located

APPLIANCES = {
    "fridge": (0.8, 0.8, 1.75),
    "fridge_bottom_freezer": (0.78, 0.8, 1.75),
    "fridge_french_door": (0.85, 0.8, 1.78),
    "fridge_side_by_side": (0.85, 0.8, 1.75),
    "oven": (0.7, 0.6, 0.68),
    "microwave": (0.75, 0.45, 0.42),
    "dishwasher": (0.6, 0.6, 0.89),
    "stove": (0.76, 0.66, 0.915),
    "stove_wide": (0.91, 0.7, 0.915),
    "stovetop": (0.76, 0.55, 0.05),
    "sink": (0.7, 0.55, 0.2),
    "hood": (0.76, 0.5, 0.5),
    "stool": (0.4, 0.4, 0.7),
}
"""The standard width, depth and height of what has its size in a mesh, and not in the layout."""
CABINETS = ("single_cabinet", "hinge_cabinet", "open_cabinet", "drawer", "panel_cabinet", "box")
_FURNITURE = (*APPLIANCES, *CABINETS, "housing_cabinet", "stack", "counter", "wall", "floor")
_MOST_ENTRIES = 1000

_Length = Annotated[float, pydantic.Field(ge=-40, le=40)]
_Maybe = _Length | None
_Level = Literal["single_cabinet", "hinge_cabinet", "drawer", "panel_cabinet", "box"]
_Padding = tuple[_Maybe, _Maybe] | None


class _Keys(pydantic.BaseModel):
    """Keys that are not named here set textures and the like."""

    model_config = pydantic.ConfigDict(extra="ignore", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Fittings(_Keys):
    orientation: Literal["left", "right"] = "right"
    """The side of a single door's hinge."""
    num_levels: Annotated[int, pydantic.Field(ge=1, le=20)] | None = None
    handle_type: str | None = None


class Placement(_Keys):
    """Of what RoboCasa puts on a counter anew in each episode."""

    fixture: str = ""
    pos: tuple[float | str | None, float | str | None] = (None, None)
    """From -1 at the left or the front to 1."""


class Named(_Keys):
    name: str
    type: str
    enable: bool = True
    backing: bool = False
    """Whether it only hides the outside of a wall or a floor."""


class Entry(Named, Fittings):
    size: tuple[_Maybe | str, _Maybe | str, _Maybe | str] = pydantic.Field((None, None, None))
    """A name stands for that fixture's size. A wall's and a floor's are halves."""
    pos: tuple[_Maybe, _Maybe, _Maybe] | None = None
    """Of its centre."""
    z_rot: float = 0.0
    align_to: str | None = None
    side: Literal["left", "right", "front", "back", "bottom", "top"] | None = None
    alignment: str | None = None
    offset: tuple[_Length, _Length, _Length] = (0.0, 0.0, 0.0)
    stack_on: str | None = None
    stack_height: _Maybe = None
    """Its height and those of the `stack_fixtures` come to this."""
    stack_fixtures: tuple[str, ...] = ()
    placement: Placement | None = None
    interior_obj: str | None = None
    """The appliance in a housing, or the sink or hob in a counter."""
    padding: tuple[_Padding, _Padding, _Padding] = (None, None, None)
    obj_x_percent: float = 0.5
    obj_y_percent: float = 0.5
    hollow: tuple[bool, bool] = (False, True)
    base_opening: tuple[bool, bool] = (False, False)
    """Whether a counter has room for knees at its front, and at its back."""
    half_top: tuple[bool, bool] = (False, False)
    wall_side: Literal["back", "front", "left", "right"] = "back"
    levels: tuple[_Level | tuple[_Level, _Level], ...] = pydantic.Field((), max_length=20)
    """Of a stack, from the bottom."""
    percentages: tuple[Annotated[float, pydantic.Field(gt=0, le=1)], ...] = ()
    configs: dict[str, Fittings] | str | None = None

    @pydantic.model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.align_to is None) != (self.side is None):
            raise ValueError("align_to and side go together")
        if self.type == "stack" and not 0 < len(self.levels) == len(self.percentages):
            raise ValueError("a stack needs levels, and one of percentages for each")
        return self


class Frame(_Keys):
    """A group is turned about its origin, which then moves to its position."""

    group_origin: tuple[_Length, _Length] | None = None
    group_pos: tuple[_Length, _Length] = (0.0, 0.0)
    group_z_rot: float = 0.0


@dataclass(frozen=True)
class Group:
    name: str
    frame: Frame
    entries: list[tuple[int, Entry]]
    """Its furniture, each with its line in the file."""
    accessories: list[Named]


class LayoutError(InputError):
    """A mistake on a line of a layout. The caller adds the file."""

    def __init__(self, line: int, keys: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.line, self.keys = line, keys


class _Mapping(dict[Hashable, Any]):
    line = 0


class _Loader(yaml.SafeLoader):
    """As RoboCasa reads its files, some of which give a key twice. It also keeps each mapping's line."""

    def mapping(self, node: yaml.MappingNode) -> _Mapping:
        found = _Mapping(self.construct_mapping(node, deep=True))
        found.line = node.start_mark.line + 1
        return found


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.mapping)
_Model = TypeVar("_Model", bound=_Keys)


def read_layout(path: Path) -> list[Group]:
    try:
        content = yaml.load(read_text(path).replace("\xa0", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(located(path, line, (), f"not valid YAML: {cause:.200}")) from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]:.200}") from error
    if not isinstance(content, _Mapping) or not all(isinstance(group, _Mapping) for group in content.values()):
        is_scene = isinstance(content, dict) and {"fixtures", "extends"} & set(content)
        what = "It is a scene already" if is_scene else "One has groups, each with lists of fixtures"
        raise InputError(f"{path}: this is no RoboCasa layout. {what}. See models/assets/scenes/kitchen_layouts there")
    lists = [each for group in content.values() for each in group.values() if isinstance(each, list)]
    if sum(map(len, lists)) > _MOST_ENTRIES:
        raise InputError(f"{path}: it has more than {_MOST_ENTRIES} fixtures")
    return [_group(str(name), group) for name, group in content.items()]


def _group(name: str, content: _Mapping) -> Group:
    group = Group(name, _checked(Frame, content, name), [], [])
    for key, listed in content.items():
        if key in Frame.model_fields:
            continue
        if not isinstance(listed, list) or not all(isinstance(each, _Mapping) for each in listed):
            raise LayoutError(content.line, (name, str(key)), "expected a list of fixtures")
        for each in listed:
            named = _checked(Named, each, name)
            if named.enable and named.type not in _FURNITURE:
                # A slip of the pen must not turn a store into a decoration.
                spelt = unicodedata.normalize("NFKC", named.type[:80]).casefold()
                if nearest := difflib.get_close_matches(spelt, _FURNITURE, n=1, cutoff=0.85):
                    message = f"unknown type {named.type!r:.80}. Did you mean {nearest[0]!r}?"
                    raise LayoutError(each.line, (name, named.name, "type"), message)
                group.accessories.append(named)
            elif named.enable and not named.backing:
                group.entries.append((each.line, _checked(Entry, each, name, named.name)))
    return group


def _checked(model: type[_Model], content: _Mapping, *keys: str) -> _Model:
    try:
        return model.model_validate({key: value for key, value in content.items() if value is not None})
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if problem["type"] == "missing":
            message = "the list is too short" if len(problem["loc"]) > 1 else "this is required"
        raise LayoutError(content.line, (*keys, *problem["loc"][:1]), message) from error

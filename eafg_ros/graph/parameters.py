"""Declaring a node's parameters. It imports no ROS until it is used, so that launch files can read the table."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from eafg_core.errors import InputError, unknown

_TYPES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
AUTO_SWITCH = ("auto", "true", "false")
"""The choices of a switch that may be left to the node. It also takes a plain true or false."""


@dataclass(frozen=True)
class Parameter:
    """A ROS parameter, and the launch argument of the same name."""

    name: str
    default: bool | int | float | str
    description: str
    choices: tuple[str, ...] = ()
    least: float = -math.inf
    own: bool = False
    """Whether a user's `module:Class` may stand in for one of the choices."""
    most: float = math.inf
    hardware: bool | float | str | None = None
    """The default for a real robot, where that differs."""

    def checked(self, value: object) -> Any:
        """The value in the type of the default. YAML reads 2 as a whole number, and a bare `off` as false."""
        kind = type(self.default)
        if kind is float and type(value) is int:
            value = float(value)
        elif value is False and "off" in self.choices:
            value = "off"
        elif self.choices == AUTO_SWITCH:
            value = str(value).lower()
        if type(value) is not kind:
            raise InputError(f"the parameter {self.name} must be {_TYPES[kind]}, not {value!r}")
        if isinstance(value, int | float) and not self.least <= value < math.inf:
            raise InputError(f"the parameter {self.name} must be finite and at least {self.least:g}, not {value!r}")
        if isinstance(value, int | float) and value > self.most:
            raise InputError(f"the parameter {self.name} must be at most {self.most:g}, not {value!r}")
        if self.choices and value not in self.choices and not (self.own and ":" in str(value)):
            raise unknown(self.name, str(value), self.choices)
        return value

    def parsed(self, text: str) -> Any:
        """The value that a launch argument spells."""
        kind = type(self.default)
        if kind is bool:
            return self.checked({"true": True, "false": False}.get(text.lower(), text))
        try:
            return self.checked(kind(text))
        except ValueError:
            return self.checked(text)


def declare(node: Any, parameters: Iterable[Parameter]) -> dict[str, Any]:
    """The checked values by name. All are read once, at the start."""
    from rcl_interfaces.msg import ParameterDescriptor

    values: dict[str, Any] = {}
    for parameter in sorted(parameters, key=lambda each: each.hardware is not None):
        real = parameter.hardware is not None and (values.get("hardware") or values.get("sim") == "none")
        descriptor = ParameterDescriptor(description=parameter.description, read_only=True, dynamic_typing=True)
        if parameter.choices:
            descriptor.additional_constraints = "one of " + ", ".join(
                parameter.choices + ("module:Class",) * parameter.own
            )
        declared = node.declare_parameter(parameter.name, parameter.hardware if real else parameter.default, descriptor)
        values[parameter.name] = parameter.checked(declared.value)
    return values

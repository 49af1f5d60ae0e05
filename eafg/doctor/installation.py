"""What this machine has of what the product can use. Nothing is sent anywhere."""

import platform
from collections.abc import Iterator
from typing import Any

from eafg.doctor.finding import Finding, State


def findings(options: dict[str, Any]) -> Iterator[Finding]:
    yield Finding("Python", State.OK, platform.python_version())

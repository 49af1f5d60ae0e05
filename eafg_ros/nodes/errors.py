"""Exceptions as the error codes that all our results and responses share."""

import traceback
from typing import Any

from eafg_core.errors import Cancelled, DeviceError, InputError, ModelError
from eafg_ros.graph.host import Host

_CODES = {InputError: "BAD_INPUT", Cancelled: "CANCELLED", ModelError: "MODEL_FAILED", DeviceError: "DEVICE_FAILED"}


def failure(host: Host, kind: Any, error: Exception) -> Any:
    """A result or a response of this kind that reports an error."""
    name = next((name for cause, name in _CODES.items() if isinstance(error, cause) and hasattr(kind, name)), None)
    if name is None:
        for line in "".join(traceback.format_exception(error)).splitlines():
            host.log(line, fault=True)
        return kind(error_code=kind.INTERNAL_ERROR, error_msg=f"{type(error).__name__}: {error}")
    host.log(str(error), fault=name != "CANCELLED")
    return kind(error_code=getattr(kind, name), error_msg=str(error))

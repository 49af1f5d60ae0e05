"""The ways in which a request fails, each with what to do about it. Both providers share these words."""

import math
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from eafg_core.reasoning.vlm.endpoint import Endpoint
from eafg_core.reasoning.vlm.provider import Completion

CUT_SHORT = (
    "the reply was cut short. Raise --max-tokens or the server's context size, lower --reasoning-effort, "
    "or hold a small model to short replies with --constrain"
)
EMPTY = "the reply was empty. Try again, check the server's log, or use another model"
_LONGEST_QUOTE = 400


def quoted(endpoint: Endpoint, text: object) -> str:
    """A server's words on one short line. Keys are hidden first, so that the cut cannot leave half of one."""
    line = " ".join("".join(c if c.isprintable() else " " for c in endpoint.hide(str(text))).split())
    return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE] + "..."


def refused(endpoint: Endpoint, why: object) -> str:
    return f"the model refused to answer ({quoted(endpoint, why)}). Reword the goal, or use another model"


def unfinished(endpoint: Endpoint, why: object) -> str:
    return f"the model stopped without finishing ({quoted(endpoint, why)}). Try again, or use another model"


def timed_out(seconds: float) -> Completion:
    fault = f"no reply came within {seconds:g} s. Raise --model-timeout, or lower --max-images and --image-size"
    return Completion(fault=fault, passing=True, timed_out=True, outage=True)


def unreachable(endpoint: Endpoint, cause: object) -> Completion:
    advice = "Check that the server is running, and check --base-url and the network"
    return Completion(fault=f"the connection failed ({quoted(endpoint, cause)}). {advice}", passing=True, outage=True)


def not_the_api(endpoint: Endpoint, cause: object) -> Completion:
    advice = "Check --base-url (an OpenAI-compatible one usually ends in /v1) and any proxy in between"
    return Completion(fault=f"the answer is not in the API's format ({quoted(endpoint, cause)}). {advice}", outage=True)


def rejected(endpoint: Endpoint, status: int, message: object, wait: float | None, code: str = "") -> Completion:
    """An HTTP error. `code` is the vendor's own name for it."""
    passing = False
    if status in (401, 403) or code == "API_KEY_INVALID":
        advice = f"Set {endpoint.key_variable} to a valid key that may use this model"
    elif status == 402 or code == "insufficient_quota":
        advice = "Check the account's credit and billing"
    elif status == 429:
        advice, passing = "Wait and try again, run fewer jobs at once, or raise the account's rate limit", True
    elif status in (408, 409) or status >= 500:
        advice, passing = "Try again later, or check the server's log if it is yours", True
    elif status in (404, 405) or status < 400:
        advice = "Check the model's ID and --base-url"
    else:
        advice = (
            "Check that the model takes images and a JSON schema, and that it accepts the settings given "
            "(--temperature, --reasoning-effort, --max-tokens, --max-images, --model-extra)"
        )
    fault = f"the server answered HTTP {status} ({quoted(endpoint, message)}). {advice}"
    outage = passing or 401 <= status <= 405 or code == "API_KEY_INVALID"
    return Completion(fault=fault, passing=passing, wait=wait, outage=outage)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a response asks for, given as a number or as a date."""
    if (milliseconds := seconds_in(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    value = headers.get("retry-after", "")
    if date := parsedate_tz(value):
        return max(0.0, mktime_tz(date) - time.time())
    return seconds_in(value)


def seconds_in(text: str) -> float | None:
    try:
        seconds = float(text)
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None

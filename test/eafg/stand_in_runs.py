"""A stand-in for `eafg.run`, which workers import. A scenario's goal is its script, in words such as `die:1`."""

import json
import os
import signal

from eafg_core.errors import InputError

OUTAGE = "The model failed: openai:m at http://127.0.0.1/v1: the server answered HTTP 503 (busy). Try again later."
REASON = '=HYPERLINK("x");@y\n+z'


def run(goal, seed, out, cancel, **_):
    """Even seeds fill the pot, and each run takes 100 tokens. `WORD:SEED` acts on every try, `once_WORD:SEED` once."""
    (out / "pid").write_text(str(os.getpid()))
    acts = {word.partition(":")[0] for word in goal.split() if word.endswith((f":{seed}", ":all"))}
    if "." not in out.name:
        acts |= {act.removeprefix("once_") for act in acts}
    if "die" in acts:
        os.kill(os.getpid(), signal.SIGKILL)
    if "raise" in acts:
        raise RuntimeError("it broke")
    if "refuse" in acts:
        raise InputError("this model needs a key")
    if "wait" in acts:
        (out / "waiting").touch()
        cancel.wait(120)
    outcome = "cancelled" if cancel.is_set() else "failed" if "outage" in acts else "completed"
    result = {
        "format": 1,
        "outcome": outcome,
        "reason": OUTAGE if "outage" in acts else REASON,
        "truth": {"facts": ["filled(pot)"] * (seed % 2 == 0), "collisions": seed},
        "seconds": {"robot_motion": 10.0 * seed},
        "tokens": {"input": 90, "output": 10},
    }
    (out / "result.json").write_text(json.dumps(result))

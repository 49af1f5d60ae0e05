"""Two more records of format 1, made by the release. Never make them again.

Both have the small camera of `test_format_1.py`, and a scene of one counter with a mug on it. One is
`eafg run "pick up the carrot" --detector markers`. The other is `pick up the mug` with `--model openai:scripted`, whose
five replies were scripted on a loopback server.
"""

from pathlib import Path

import eafg
from eafg_core import events
from eafg_ros.bags import open_record

HERE = Path(__file__).parent


def test_a_halt_by_markers_replays():
    again = eafg.replay(HERE / "format_1_markers_halt")
    assert (again.agrees, again.verdicts, again.missing) == (True, ("halt",), ("carrot",))


def test_a_run_with_a_vlm_keeps_its_exchanges():
    heard = open_record(HERE / "format_1_vlm").events()
    exchanges = [exchange for event in heard for exchange in events.exchanges_in(event)]
    assert [each.purpose for each in exchanges] == ["requirements", "propose", "assess", "steps", "translate"]
    assert "pick up the mug" in exchanges[0].prompt and exchanges[2].images[0].ndim == 3
    assert eafg.replay(HERE / "format_1_vlm").agrees

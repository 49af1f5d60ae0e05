"""The parts that a record names. A bag may come from anyone, so only the bundled ones are taken on its word."""

from collections.abc import Collection

from eafg.parts import DETECTORS, GATES
from eafg_core.errors import InputError
from eafg_ros.bags import Record
from eafg_ros.bags.playback import Playback


def recorded_gate(record: Record, playback: Playback) -> str:
    unnamed = "audited" if record.options.audit else "paper" if playback.decisions else "off"
    return _bundled("gate", record.settings.get("gate", unnamed), GATES)


def recorded_detector(record: Record) -> str:
    return _bundled("detector", record.settings.get("detector", "labels"), DETECTORS)


def _bundled(what: str, name: object, bundled: Collection[str]) -> str:
    if not isinstance(name, str) or name not in bundled:
        raise InputError(
            f"the run had the {what} {name!r:.200}, which is not one of ours, and no code is loaded on a bag's word: "
            f"name the {what} to replay it with (--{what})"
        )
    return name

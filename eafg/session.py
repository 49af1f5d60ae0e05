"""What surrounds an episode, in one process or across nodes: its folder, its progress and its result."""

import contextlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from eafg.correspondence import BelievedPlaces, Bounds
from eafg.disagreement import CrossCheck
from eafg.plugins.components import SEGMENTERS
from eafg.progress import Progress
from eafg.result import Result, Tally, Truth
from eafg.run_folder import RunFolder
from eafg.storage import Storage
from eafg.terminal import say
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import DeviceError, StorageError, is_disk_full
from eafg_core.executive.loop import CANCELLED
from eafg_core.executive.outcome import Conclusion, Outcome, SideEffects
from eafg_core.world.literals import Literal
from eafg_core.world.robot import RobotDescription
from eafg_ros.bags import Recorder


def heading(goal: str, record: Mapping[str, object]) -> str:
    """A run's first line. `conduct` only logs it, so that it can be shown before anything slow has started."""
    note = " (a set of rules, not a VLM)" if record["model"] == "offline" else ""
    return '"{}" in {scene}, seed {seed}, gate {gate}, model {model}{}'.format(goal, note, **record)


def conduct(
    goal: str,
    robot: RobotDescription,
    record: Mapping[str, object],
    out: Path | None,
    *,
    episode: Callable[[events.Listener], Conclusion],
    truth: Callable[[], tuple[Truth, Bounds] | None],
    streams: Sequence[TextIO],
    listeners: Sequence[events.Listener],
    cancelled: Callable[[], bool],
) -> Result:
    """Run an episode and leave its folder whole, however it ends. `record` becomes the result's `options`."""
    with contextlib.ExitStack() as files:
        folder, tally = RunFolder(out, goal), Tally()
        files.callback(_close, folder)
        display = Progress([folder.log, *streams])
        storage = Storage(folder, files.enter_context(Recorder(folder.path / "bag", robot, record)))
        cross_check = CrossCheck(labelled=record.get("detector") == "labels")
        places = BelievedPlaces(robot)
        audience: list[events.Listener] = [tally, cross_check, places, display, storage, *listeners]

        def emit(event: events.Event) -> None:
            for listener in audience:
                listener(event)

        say(folder.log, heading(goal, record))
        conclusion = _come_what_may(lambda: episode(emit), emit, folder, cancelled)
        judged, bounds = truth() or (None, {})
        if judged:
            names = places.identities(bounds)
            judged = replace(judged, identities=tuple(f"{ours} is {true}" for ours, true in names.items() if true))
            conclusion = cross_check.with_disagreement(conclusion, judged, names)
            for ours in sorted({arg for claim in conclusion.achieved for arg in Literal.parse(claim).args} & {*names}):
                display.note(f"in the simulator, {ours} is {names[ours] or 'no object'}")
        result = storage.finish(tally.result(goal, conclusion, judged, record, folder.path))
        for loss in result.unstored:
            display.note(f"the record is not whole: {loss}")
        for assumption in result.assumptions:
            display.note(f"assumes: {assumption}")
        display.note(f"{result.outcome}: {result.reason}")
        if result.in_doubt and record.get("detector") not in SEGMENTERS:
            display.note("only --detector open or vlm can name a thing that the robot was never told about")
        display.note(f"record: {folder.path}")
    return result


def _come_what_may(
    episode: Callable[[], Conclusion], emit: events.Listener, folder: RunFolder, cancelled: Callable[[], bool]
) -> Conclusion:
    """The episode's conclusion, even if it is interrupted or breaks. The executor has stopped the robot by then."""
    try:
        return episode()
    except (KeyboardInterrupt, Exception) as error:
        # An interrupt inside compiled code comes out as some other error.
        if isinstance(error, KeyboardInterrupt) or cancelled():
            conclusion = CANCELLED
        elif isinstance(error, DeviceError):
            conclusion = Conclusion.of_failure(error)
        elif isinstance(error, OSError) and is_disk_full(error):
            conclusion = Conclusion.of_failure(StorageError(f"a file cannot be written: {error.strerror}"))
        else:
            reason = f"The run broke, as error.txt shows: {type(error).__name__}: {error}"
            conclusion = Conclusion(Outcome.FAILED, Cause.INTERNAL_ERROR, reason)
            with contextlib.suppress(OSError):
                folder.write("error.txt", traceback.format_exc())
        conclusion = conclusion.owning_up(SideEffects.noted_on(error))
    # It may be a listener that broke, and the result must be written all the same.
    with contextlib.suppress(Exception):
        emit(events.Ended(conclusion))
    return conclusion


def _close(folder: RunFolder) -> None:
    with contextlib.suppress(OSError):
        folder.log.close()

"""Storing a run in its folder and its bag, and stopping it in good order when the disk will take no more."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import replace

from eafg.result import Result
from eafg.run_folder import RunFolder
from eafg_core import events
from eafg_core.errors import StorageError
from eafg_ros.bags import Recorder

_STOPS = (events.RequirementsAsked, events.SubgoalsAsked, events.GateAsked, events.PlanAsked, events.ExecutionAsked)
"""Before these the robot knows where it is and what it has done, so it can still turn off the water and the heat."""


class Storage:
    """A listener. After a loss it raises one `StorageError`, though not while the robot tidies up."""

    def __init__(self, folder: RunFolder, bag: Recorder) -> None:
        self._folder, self._bag = folder, bag
        self._losses: dict[str, str] = {}
        self._tidying = self._stopped = False

    def __call__(self, event: events.Event) -> None:
        self._bag(event)
        with self._storing("a picture or a model's exchange"):
            self._folder(event)
        if isinstance(event, events.SubgoalBegun | events.SubgoalEnded):
            self._tidying = isinstance(event, events.SubgoalBegun) and event.phase == "tidy"
        if isinstance(event, _STOPS) and not self._tidying and not self._stopped and (lost := self._unstored()):
            self._stopped = True
            raise StorageError(lost[0])

    def finish(self, result: Result) -> Result:
        """Write the result, last of all, so that it can say what else was lost."""
        with self._storing("log.txt"):
            self._folder.log.flush()
        self._bag.finish(json.loads(replace(result, unstored=self._unstored()).to_json()))
        with self._storing("result.json"):
            self._folder.write_result(replace(result, unstored=self._unstored()).to_json() + "\n")
        return replace(result, unstored=self._unstored())

    def _unstored(self) -> tuple[str, ...]:
        return tuple(filter(None, (self._bag.failure, *self._losses.values())))

    @contextlib.contextmanager
    def _storing(self, what: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._losses.setdefault(what, f"{what} cannot be written: {error.strerror or error}")

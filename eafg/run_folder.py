"""The run's folder: the result, the mosaics, the crops in doubt, and every exchange with a model."""

import contextlib
import itertools
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from eafg.atomic_write import new_folder, numbered, write_whole
from eafg.crops import Crops
from eafg_core import events
from eafg_core.errors import InputError
from eafg_core.perception.annotation import encode_png, mosaic
from eafg_core.reasoning.port import Exchange, Picture

_RUNS = Path("runs")
_RESULT_BYTES = 256_000
"""Set aside at the start, so that the result outlives a disk that fills."""


def check_unused(path: Path) -> None:
    """Refuse a path that is not a new or empty folder."""
    try:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} already exists and is not an empty folder; a run never overwrites another")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot use {path} as the run's folder: {error}") from error


class RunFolder:
    """Each file appears whole or not at all, and is written as soon as its event has happened."""

    def __init__(self, path: Path | None, goal: str) -> None:
        try:
            if path is None:
                _RUNS.mkdir(exist_ok=True)
            stem = _RUNS / f"{time.strftime('%Y%m%d-%H%M%S')}-{_slug(goal)}"
            self.path = (path or new_folder(numbered(stem, "-"))).absolute()
            self.path.mkdir(parents=True, exist_ok=True)
            # Of two runs that are given one empty folder, only one can make this file.
            self.log: TextIO = (self.path / "log.txt").open("x", encoding="utf-8")
        except (OSError, ValueError) as error:
            raise InputError(f"cannot use {path or _RUNS} for the run's folder: {error}; give another --out") from error
        self._reserve = self.path / ".result.json.part"
        with contextlib.suppress(OSError):
            self._reserve.write_bytes(bytes(_RESULT_BYTES))
        self._exchanges, self._tasks = itertools.count(1), itertools.count(1)
        self._crops = Crops()

    def __call__(self, event: events.Event) -> None:
        self._crops(event)
        match event:
            case events.SubgoalsAsked(phase=phase, situation=situation):
                self._mosaic("start" if phase == "evidence" else f"task-{next(self._tasks):02}", situation.pictures)
            case events.GateAsked(request=request):
                self._mosaic(f"round-{request.situation.round:02}", request.situation.pictures)
            case events.Ended(conclusion=conclusion):
                for label in conclusion.in_doubt:
                    for view, image in self._crops.of(label):
                        self.write(f"in_doubt/{label}-frame-{view.frame_index:03}.png", encode_png(image))
        for exchange in events.exchanges_in(event):
            self._exchange(exchange)

    def write(self, name: str, content: str | bytes) -> None:
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)

    def write_result(self, text: str) -> None:
        """Over the bytes that were set aside: once they were freed, another process could take them."""
        try:
            with self._reserve.open("r+b" if self._reserve.exists() else "wb") as file:
                file.write(text.encode())
                file.truncate()
            self._reserve.replace(self.path / "result.json")
        finally:
            self._reserve.unlink(missing_ok=True)

    def _mosaic(self, name: str, pictures: Sequence[Picture]) -> None:
        self.write(f"mosaics/{name}.png", encode_png(mosaic([(each.caption, each.image) for each in pictures])))

    def _exchange(self, exchange: Exchange) -> None:
        folder = f"model/{next(self._exchanges):03}-{_slug(exchange.purpose)}"
        self.write(f"{folder}/request.txt", exchange.prompt)
        self.write(f"{folder}/reply.txt", exchange.reply)
        for number, image in enumerate(exchange.images, start=1):
            self.write(f"{folder}/image-{number}.png", encode_png(image))


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:40].strip("-") or "run"

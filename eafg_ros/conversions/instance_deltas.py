"""Sends an instance's shape and views once. After that, an instance with no shape has those of its last message."""

from collections.abc import Callable, Iterator
from typing import Any

from eafg_ros.conversions.message_builder import Fields, Message


class InstanceDeltas:
    """Serves one direction of one run, and must get all its events in order. It changes them in place."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[Any, Any]] = {}

    def omit(self, event: Fields) -> None:
        for item in _items(event, lambda fields, name: fields.get(name, ())):
            if not item["shape"]:
                continue
            shape, views = self._last.get(item["name"], (None, None))
            if shape is item["shape"][0] and views == item["views"]:
                item.update(shape=[], views=[])
            else:
                self._last[item["name"]] = item["shape"][0], item["views"]

    def restore(self, event: Message) -> None:
        for item in _items(event, getattr):
            if item.shape:
                self._last[item.name] = item.shape, item.views
            elif not item.kind and item.name in self._last:
                item.shape, item.views = self._last[item.name]


def _items(event: Any, field: Callable[[Any, str], Any]) -> Iterator[Any]:
    yield from field(event, "instances")
    for belief in field(event, "belief"):
        yield from field(belief, "items")
    for plan in field(event, "plan"):
        for step in field(plan, "steps"):
            yield from field(step, "assumed")
            yield from field(field(step, "effect"), "puts")

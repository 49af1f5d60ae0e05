"""Which faucets and knobs the robot has turned on, or was interrupted at."""

from collections.abc import Collection, Iterator, Sequence

from eafg_core.world.map import Joint, Map
from eafg_core.world.plans import Step

LEFT_ON = "LEFT ON:"


class Switches:
    def __init__(self, world_map: Map) -> None:
        self._joints = {name: joint for name, joint in world_map.joints.items() if joint.is_switch}
        self.on: set[str] = set()
        self._unsure: set[str] = set()
        self._under_way: set[str] = set()

    @property
    def unsure(self) -> set[str]:
        """Those that may stand anywhere between off and on."""
        return self._unsure | self._under_way

    def begin(self, steps: Sequence[Step]) -> None:
        self._unsure, self._under_way = self.unsure, {joint.name for joint, _ in self._turns(steps)}

    def end(self, steps: Sequence[Step], done: int) -> None:
        """So many of the steps have succeeded, and the next one has failed."""
        self._under_way = set()
        for joint, position in self._turns(steps[:done]):
            self._unsure.discard(joint.name)
            self.on = self.on | {joint.name} if joint.is_active(position) else self.on - {joint.name}
        self._unsure |= {joint.name for joint, _ in self._turns(steps[done : done + 1])}

    def _turns(self, steps: Sequence[Step]) -> Iterator[tuple[Joint, float]]:
        turns = (step.effect.joint for step in steps if step.effect.joint)
        return ((self._joints[name], position) for name, position in turns if name in self._joints)


def warning(on: Collection[str], unsure: Collection[str]) -> str:
    """For a person, who must turn these off. It is empty if all is off."""
    switches = (*sorted(on), *sorted(set(unsure) - set(on)))
    names = ", ".join(name if name in on else f"perhaps {name}" for name in switches)
    return f"{LEFT_ON} {names}. Turn {'them' if switches[1:] else 'it'} off by hand." if switches else ""

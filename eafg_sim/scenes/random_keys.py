"""What keys an object's random draws. Nothing that the robot can see may depend on an unknown object's name."""

from collections import Counter
from collections.abc import Mapping

from eafg_sim.scenes.scene_spec import Faults, ObjectSpec


def anonymous_keys(specs: Mapping[str, ObjectSpec], faults: Faults) -> dict[str, str]:
    """For each object of an unknown kind, in the files' order: its place, and its number among those there."""
    hidden = [name for name, spec in specs.items() if faults.hides(spec.kind or name)]
    keys, counts = dict[str, str](), Counter[str]()
    for name in hidden:
        place = "object" if specs[name].place in specs else specs[name].place
        counts[place] += 1
        keys[name] = f"{place} #{counts[place]}"
    return keys

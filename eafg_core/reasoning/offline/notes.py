"""The offline reasoner's memory, which is only the text of the evidence state, and what it makes of the labels."""

import re
from collections.abc import Iterable, Sequence

from eafg_core.evidence.words import words_of
from eafg_core.reasoning.offline.cookbook import Cookbook
from eafg_core.reasoning.offline.recipe import Part
from eafg_core.reasoning.port import Situation

_FINDING = re.compile(r"(.+?) was first seen in the image '(.*)'")


def sightings(situation: Situation) -> dict[str, str]:
    """Each object's label, with the caption of the image that first showed it if that is remembered."""
    layout = situation.layout
    fixed = {part.name for parts in (layout.fixtures, layout.joints, layout.regions) for part in parts}
    seen = {match[1]: match[2] for match in map(_FINDING.fullmatch, situation.evidence.findings) if match}
    for picture in situation.pictures:
        for label in picture.labels:
            seen.setdefault(label, picture.caption)
    return {label: seen.get(label, "") for label in (*seen, *situation.objects) if label not in fixed}


def findings(seen: dict[str, str]) -> tuple[str, ...]:
    return tuple(f"{label} was first seen in the image '{caption}'" for label, caption in seen.items() if caption)


def matches(situation: Situation, parts: Sequence[Part], labels: Iterable[str], cookbook: Cookbook) -> dict[str, str]:
    """The label that stands for each part that has been seen. What the audit has bound comes first."""
    names = {part.name for part in parts}
    found = {binding.need: binding.label for binding in situation.bindings if binding.need in names}
    for part in sorted(parts, key=lambda part: len(part.thing.kinds)):
        fitting = [label for label in labels if label not in found.values() and _stands_for(label, part, cookbook)]
        if fitting:
            found.setdefault(part.name, min(fitting, key=lambda label: (len(label), label)))
    return found


def _stands_for(label: str, part: Part, cookbook: Cookbook) -> bool:
    """Whether a label is the part's name or another word for it, perhaps with a number or an adjective."""
    words, wanted = (tuple(w for w in words_of(text) if not w.isdigit()) for text in (label, part.name))
    if cookbook.thing_called(wanted) is None:
        return set(wanted) <= set(words)
    endings = (cookbook.thing_called(words[start:]) for start in range(len(words)))
    thing = next((cookbook.things[name] for name in endings if name), None)
    return thing is not None and set(thing.kinds) <= set(part.thing.kinds)

"""The offline reasoner's memory, which is only the text of the evidence state, and what it makes of the labels."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from eafg_core.evidence.instances import is_a_sort, name_match, unshown_by
from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.matching import Match, match, stands_in, unshown
from eafg_core.reasoning.offline.search import look_at
from eafg_core.reasoning.port import Binding, Need, Requirements, Situation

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


def names_of(situation: Situation, labels: Iterable[str]) -> dict[str, str]:
    """What each object goes by: its label, or for an instance its sure name, or else nothing."""
    sure = {each.label: each.names[0].name if each.sure else "" for each in situation.instances}
    return {label: sure.get(label, label) for label in labels}


def matches(
    wanted: Requirements, seen: Mapping[str, str], names: Mapping[str, str], *, searched: bool
) -> tuple[Binding, ...]:
    """The labels that meet the needs by their words alone, where no audit knows the objects' kinds and places.

    A mug does for a cup only once every place has been `searched`.
    """
    needs = wanted.needs if searched else [_without_stand_ins(need) for need in wanted.needs]
    free = [label for label in seen if names[label] and not any(is_one(need, names[label]) for need in wanted.unwanted)]
    found: list[Binding] = []
    for need in sorted(needs, key=lambda need: (not need.which, len(need.kinds) or 1)):
        fitting = [label for label in free if _is_called(need, label, names[label])]
        fitting.sort(
            key=lambda label: (
                seen[label] not in map(look_at, need.at),
                -match(need, names[label], names[label]),
                len(label),
                label,
            )
        )
        found += [Binding(need.name, label) for label in fitting[: None if need.every else need.count]]
        free = [label for label in free if Binding(need.name, label) not in found]
    return tuple(found)


def _without_stand_ins(need: Need) -> Need:
    thing = sense_of(need.name).thing
    return replace(need, kinds=tuple(k for k in need.kinds if not lexicon().are_akin(sense_of(k).thing, thing)))


def _is_called(need: Need, label: str, name: str) -> bool:
    if name == label:
        return is_one(need, label)
    named = name_match(need, name) is Match.YES or is_a_sort(need, name)
    return named and not unshown_by(need, "")


def may_be(need: Need, name: str) -> bool:
    return not name or bool(match(need, name, name))


def is_one(need: Need, label: str) -> bool:
    return match(need, label, label) is Match.YES or (stands_in(need, label, label) and not unshown(need, label, label))

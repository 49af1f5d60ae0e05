"""A request's facts as text for the prompts. What a user or a model wrote is quoted as JSON, so it stays data."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from eafg_core.domain.predicate import Predicate
from eafg_core.reasoning.port import DOOR_NEWS, Attempt, Layout, Need, Situation
from eafg_core.reasoning.vlm.prompts import Prompts

_MOST_PICTURES = 16
_IN_FULL = 20
"""The latest subgoals of a long history, which keep their reasons."""


def quote(value: object) -> str:
    """One line of JSON. Any script stays readable; line breaks and invisible characters are escaped."""
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in json.dumps(value, ensure_ascii=False))


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines) or "(none)"


def layout_text(layout: Layout) -> str:
    def regions(store: str) -> str:
        return ", ".join(f"{region.name} ({region.role})" for region in layout.regions if region.store == store)

    joints = (f"{joint.name} ({joint.role}{joint.serves and f' of {joint.serves}'})" for joint in layout.joints)
    groups = {
        "Fixtures": ", ".join(f.name if f.name == f.type else f"{f.name} ({f.type})" for f in layout.fixtures),
        "Joints": ", ".join(joints),
        "Open regions": regions(""),
        "Closed stores, with their regions": "; ".join(f"{store}: {regions(store)}" for store in layout.stores),
    }
    if layout.exempt:
        groups["Not to be searched, unless the goal names them"] = ", ".join(layout.exempt)
    return bullets(f"{title}: {names or 'none'}" for title, names in groups.items())


def predicates_text(predicates: Sequence[Predicate]) -> str:
    return bullets(f"{p.name}({', '.join(p.parameters)}): {p.meaning}" for p in predicates)


def feedback_text(prompts: Prompts, reasons: Sequence[str]) -> str:
    return prompts.fill("part_feedback", reasons=bullets(map(quote, reasons))) if reasons else ""


def evidence_text(prompts: Prompts, situation: Situation) -> str:
    if not situation.rounds:
        return prompts.fill("part_no_evidence")
    evidence = situation.evidence
    summary = quote(evidence.summary) if evidence.summary else "(none)"
    return prompts.fill("part_evidence", summary=summary, findings=bullets(map(quote, evidence.findings)))


def situation_values(prompts: Prompts, situation: Situation) -> dict[str, str]:
    """The values of the prompts' shared placeholders."""
    panels = bullets(
        f"panel {number}, {quote(picture.caption)}" + (f", labels: {', '.join(picture.labels)}" * bool(picture.labels))
        for number, picture in enumerate(situation.pictures, 1)
    )
    return {
        "goal": quote(situation.goal),
        "predicates": predicates_text(situation.predicates),
        "pictures": prompts.fill("part_pictures", panels=panels) if situation.pictures else "",
        "history": bullets(_history(situation.evidence.history)),
        "objects": _objects(prompts, situation),
        "holding": situation.holding or "nothing",
        "requirements": _requirements(prompts, situation),
        "feedback": feedback_text(prompts, situation.feedback),
        "round": str(situation.round),
        "rounds": str(situation.rounds),
    }


def abridged(situation: Situation) -> Situation:
    """With at most 16 pictures: the latest of those that show a new object, and then of the others.

    Without a list of the objects seen, none that shows a new object is left out.
    """
    pictures, layout = situation.pictures, situation.layout
    known = {part.name for parts in (layout.fixtures, layout.joints, layout.regions) for part in parts}
    news = set()
    for index, picture in enumerate(pictures):
        news |= set() if known.issuperset(picture.labels) else {index}
        known.update(picture.labels)
    most = _MOST_PICTURES if situation.objects else max(_MOST_PICTURES, len(news))
    kept = sorted(range(len(pictures)), key=lambda index: (index in news, index))[-most:]
    return replace(situation, pictures=tuple(pictures[index] for index in sorted(kept)))


def _objects(prompts: Prompts, situation: Situation) -> str:
    """The instances go in with the labels, so that a user's own prompts have them too."""
    labels = prompts.fill("part_objects", labels=", ".join(situation.objects)) if situation.objects else ""
    lines = [
        f"{each.label}: {', '.join(f'{quote(s.name)} {s.probability:.2f}' for s in each.names) or 'no guess'}"
        for each in situation.instances
    ]
    return f"{labels}\n\n{prompts.fill('part_instances', instances=bullets(lines))}" if lines else labels


def _history(history: Sequence[Attempt]) -> list[str]:
    """A long history's earlier part is cut down to the subgoals' names, by how each last ended."""
    if len(history) <= 2 * _IN_FULL:
        return [*map(_attempt, history)]
    earlier, groups = history[:-_IN_FULL], dict[str, list[str]]()
    for past in {past.subgoal: past for past in earlier if past.phase != "tidy"}.values():
        ending = past.status.value + f" ({past.cause})" * bool(past.cause)
        groups.setdefault(ending, []).append(quote(past.subgoal))
    lines = [f"earlier, {ending}: {', '.join(subgoals)}" for ending, subgoals in groups.items()]
    # The last word on which doors are open must not be lost.
    doors = [past for past in history if DOOR_NEWS in past.reason][-1:]
    return [
        *lines,
        *map(_attempt, [*(past for past in doors if past not in history[-_IN_FULL:]), *history[-_IN_FULL:]]),
    ]


def _places(prompts: Prompts, situation: Situation) -> str:
    if situation.look_seconds:
        timed = zip(situation.unsearched, situation.look_seconds, strict=True)
        return prompts.fill("part_costs", places=", ".join(f"{place} ({seconds:.0f} s)" for place, seconds in timed))
    return prompts.fill("part_places", places=", ".join(situation.unsearched)) if situation.unsearched else ""


def _attempt(attempt: Attempt) -> str:
    line = f"{quote(attempt.subgoal)} ({attempt.phase}): {attempt.status.value}"
    if attempt.reason:
        line += f", {quote(attempt.reason)}"
    return line + (f", in the way: {', '.join(attempt.blockers)}" if attempt.blockers else "")


def _requirements(prompts: Prompts, situation: Situation) -> str:
    if (wanted := situation.requirements) is None:
        return ""
    needs = [
        *(_need(need, "optional" if need.optional else "required") for need in wanted.needs),
        *(_need(need, "unwanted") for need in wanted.unwanted),
    ]
    pairs = [f"{quote(binding.need)} is {quote(binding.label)}" for binding in situation.bindings]
    pairs += [
        f"{quote(each.need)} is not {quote(each.label)}, as you said: {quote(each.reason)}"
        for each in situation.rejections
    ]
    text = prompts.fill(
        "part_requirements",
        needs=bullets(needs),
        literals=bullets([*map(quote, wanted.literals), *(f"not {quote(text)}" for text in wanted.forbidden)]),
        bindings=bullets(pairs),
    )
    return f"{text}\n\n{_places(prompts, situation)}"


def _need(need: Need, role: str) -> str:
    number = "all that there are" if need.every else f"{need.count} of them" * (need.count > 1)
    which, at = (
        f"{title} {quote(list(names))}" * bool(names) for title, names in (("which", need.which), ("at", need.at))
    )
    return f"{quote(need.name)}: " + ", ".join(
        filter(None, (role, f"kinds {quote(list(need.kinds))}", number, which, at))
    )

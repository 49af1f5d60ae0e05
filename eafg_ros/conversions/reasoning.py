"""What a model is shown, what it answers, and what a gate makes of that."""

from collections.abc import Iterable, Sequence

from eafg_core.causes import Cause
from eafg_core.domain.predicate import Effects, Predicate
from eafg_core.gate.port import Decision, Ground, Searched
from eafg_core.reasoning.port import (
    Attempt,
    Binding,
    EvidenceState,
    Exchange,
    Layout,
    NamedFixture,
    NamedJoint,
    NamedRegion,
    Need,
    Picture,
    Requirements,
    Situation,
    Status,
    Verdict,
)
from eafg_ros.conversions.basics import decode_word, maybe, named, optional
from eafg_ros.conversions.frames import decode_colour, encode_image
from eafg_ros.conversions.message_builder import Fields, Message


def encode_layout(layout: Layout) -> Fields:
    return {
        "fixtures": [{"name": each.name, "role": each.type} for each in layout.fixtures],
        "joints": [{"name": each.name, "role": each.role, "store": each.serves} for each in layout.joints],
        "regions": [named(each, "name role store") for each in layout.regions],
        "stores": layout.stores,
    }


def decode_layout(m: Message) -> Layout:
    return Layout(
        tuple(NamedFixture(each.name, each.role) for each in m.fixtures),
        tuple(NamedJoint(each.name, each.role, each.store) for each in m.joints),
        tuple(NamedRegion(each.name, each.role, each.store) for each in m.regions),
        tuple(m.stores),
    )


def encode_predicates(predicates: Iterable[Predicate]) -> list[Fields]:
    return [
        named(each, "name parameters meaning evidence needs")
        | {"effects": [vars(each.effects)] if each.effects else []}
        for each in predicates
    ]


def decode_predicates(messages: Iterable[Message]) -> tuple[Predicate, ...]:
    return tuple(
        Predicate(m.name, tuple(m.parameters), m.meaning, m.evidence, next(map(_effects, m.effects), None), m.needs)
        for m in messages
    )


def _effects(m: Message) -> Effects:
    moves, opens, uncovers = (tuple(map(int, each)) for each in (m.moves, m.opens, m.uncovers))
    return Effects(moves, opens, uncovers, m.places, m.adds, m.frees_hand, m.passive, m.lasts, m.opposite, m.stage)


def encode_attempt(attempt: Attempt) -> Fields:
    return named(attempt, "phase subgoal status reason blockers") | {"cause": attempt.cause or ""}


def decode_attempt(m: Message) -> Attempt:
    return Attempt(
        m.phase,
        m.subgoal,
        decode_word(Status, m.status),
        m.reason,
        tuple(m.blockers),
        decode_word(Cause, m.cause) if m.cause else None,
    )


def encode_requirements(requirements: Requirements) -> Fields:
    needs = [named(need, "name kinds optional") for need in requirements.needs]
    return {"needs": needs, **named(requirements, "literals fixtures")}


def decode_requirements(m: Message) -> Requirements:
    needs = tuple(Need(need.name, tuple(need.kinds), need.optional) for need in m.needs)
    return Requirements(needs, tuple(m.literals), tuple(m.fixtures))


def encode_exchanges(exchanges: Iterable[Exchange]) -> list[Fields]:
    return [
        {**named(each, "purpose prompt reply input_tokens output_tokens"), "images": [*map(encode_image, each.images)]}
        for each in exchanges
    ]


def decode_exchanges(messages: Iterable[Message]) -> tuple[Exchange, ...]:
    return tuple(
        Exchange(m.purpose, m.prompt, m.reply, tuple(map(decode_colour, m.images)), m.input_tokens, m.output_tokens)
        for m in messages
    )


def encode_situation(situation: Situation, before: Sequence[Picture] = ()) -> Fields:
    """An image that has the same place among the pictures `before` is left out."""
    pictures = []
    for place, picture in enumerate(situation.pictures):
        repeated = place < len(before) and before[place].image is picture.image
        pictures.append({**named(picture, "caption labels"), "image": {} if repeated else encode_image(picture.image)})
    return {
        **named(situation, "goal round rounds objects holding feedback"),
        "layout": encode_layout(situation.layout),
        "predicates": encode_predicates(situation.predicates),
        "pictures": pictures,
        "evidence": _encode_evidence(situation.evidence),
        "requirements": maybe(encode_requirements, situation.requirements),
        "bindings": [named(binding, "need label") for binding in situation.bindings],
    }


def decode_situation(m: Message, before: Sequence[Picture] = ()) -> Situation:
    pictures = []
    for place, picture in enumerate(m.pictures):
        repeated = place < len(before) and not picture.image.width
        image = before[place].image if repeated else decode_colour(picture.image)
        pictures.append(Picture(picture.caption, image, tuple(picture.labels)))
    return Situation(
        m.goal,
        decode_layout(m.layout),
        decode_predicates(m.predicates),
        tuple(pictures),
        _decode_evidence(m.evidence),
        m.round,
        m.rounds,
        tuple(m.objects),
        m.holding,
        optional(decode_requirements, m.requirements),
        _decode_bindings(m.bindings),
        tuple(m.feedback),
    )


def encode_decision(decision: Decision) -> Fields:
    """Without its exchanges."""
    return {
        **named(decision, "verdict reason subgoals missing feedback"),
        "cause": decision.cause or "",
        "model_verdict": str(decision.model_verdict or ""),
        "grounds": [_encode_ground(ground) for ground in decision.grounds],
        "evidence": _encode_evidence(decision.evidence),
        "bindings": [named(binding, "need label") for binding in decision.bindings],
    }


def decode_decision(m: Message, exchanges: Iterable[Message]) -> Decision:
    return Decision(
        decode_word(Verdict, m.verdict),
        m.reason,
        _decode_evidence(m.evidence),
        decode_word(Verdict, m.model_verdict) if m.model_verdict else None,
        tuple(m.subgoals),
        tuple(m.missing),
        _decode_bindings(m.bindings),
        tuple(map(_decode_ground, m.grounds)),
        tuple(m.feedback),
        decode_exchanges(exchanges),
        cause=decode_word(Cause, m.cause) if m.cause else None,
    )


def _encode_ground(ground: Ground) -> Fields:
    regions = [named(each, "region share_seen cleared") for each in ground.regions]
    return {**named(ground, "need optional label frame"), "regions": regions}


def _decode_ground(m: Message) -> Ground:
    regions = tuple(Searched(each.region, each.share_seen, each.cleared) for each in m.regions)
    return Ground(m.need, m.optional, m.label, m.frame, regions)


def _encode_evidence(state: EvidenceState) -> Fields:
    return {"history": [encode_attempt(attempt) for attempt in state.history], **named(state, "summary findings")}


def _decode_evidence(m: Message) -> EvidenceState:
    return EvidenceState(tuple(map(decode_attempt, m.history)), m.summary, tuple(m.findings))


def _decode_bindings(messages: Iterable[Message]) -> tuple[Binding, ...]:
    return tuple(Binding(m.need, m.label) for m in messages)

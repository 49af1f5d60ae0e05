"""The FF heuristic: the cost of a plan for the task without deletions, found by additive costs."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import product
from typing import NamedTuple

from ..domain import Schema
from ..formulas import Formula
from ..relations import Row, Term, picker
from .grounding import TRUE, Condition, Grounding, bits_of
from .reachability import factorise
from .task import Step

STEP_COST = 1e-6
"""Added to every action, so that of two plans that cost the same the shorter wins."""

_START, _GOAL = 0, 1


@dataclass(eq=False)
class _Family:
    """An action's other parameters: the cases of each factor, and the function that puts all arguments in order."""

    schema: Schema
    others: list[list[tuple[Row, Condition]]]
    arrange: Callable[[Row], Row]
    _state: int = -1
    _rows: Sequence[Row] = ((),)

    def rows(self, state: int) -> Sequence[Row]:
        # All the action's moves ask about one state in a row.
        if state != self._state and self.others:
            options = ([row for row, case in cases if case.holds(state)] for cases in self.others)
            self._state, self._rows = state, [sum(rows, ()) for rows in product(*options)]
        return self._rows


class Move(NamedTuple):
    """An action with the parameters bound that decide its effect."""

    family: _Family
    row: Row
    condition: Condition
    cost: float

    def steps(self, state: int) -> list[Step]:
        """The ways to bind the other parameters in `state`."""
        family = self.family
        return [Step(family.schema, family.arrange(self.row + rest)) for rest in family.rows(state)]


class Estimate(NamedTuple):
    """A relaxed plan's cost, and those of its moves that look applicable now."""

    cost: float
    helpful: list[Move]


class Relaxation:
    """A graph of rules over nodes. A node is a fact, a fact's absence, or a disjunction."""

    def __init__(self, grounding: Grounding, goal: Formula, poll: Callable[[], None]) -> None:
        self._grounding = grounding
        domain = grounding.task.domain
        self._tracked = frozenset(name for name in domain.fluents if (name, False) in domain.polarities_with(goal))
        self._size = 2
        self._present: dict[int, int] = {}
        self._absent: dict[int, int] = {}
        self._disjunctions: dict[tuple[Condition, ...], int] = {}
        self._rules: list[tuple[list[int], list[int], int]] = []
        self._tracked_mask = self._bits_seen = 0
        self.moves: list[Move] = []
        self.goal = grounding.condition(goal, {})
        if self.goal is not None:
            self._rules.append((self._nodes(self.goal), [_GOAL], -1))
            for schema in domain.actions:
                self._add_action(schema, poll)
            for stratum in grounding.strata:
                for bit, body in stratum:
                    self._rules.append((self._nodes(body), [self._node(self._present, bit)], -1))
        self._compile()

    def _node(self, table: dict[int, int], bit: int) -> int:
        if bit not in table:
            table[bit] = self._size
            self._size += 1
        return table[bit]

    def _absences(self, mask: int) -> list[int]:
        """Nodes for the absence of facts. That of a predicate whose deletions are not tracked comes free."""
        bits = self._grounding.bits
        if self._bits_seen < len(bits):
            self._bits_seen = len(bits)
            self._tracked_mask = sum(bit for fact, bit in bits.items() if fact[0] in self._tracked)
        return [self._node(self._absent, bit) for bit in bits_of(mask & self._tracked_mask)]

    def _nodes(self, condition: Condition) -> list[int]:
        nodes = [self._node(self._present, bit) for bit in bits_of(condition.on)]
        if condition.off:
            nodes += self._absences(condition.off)
        return nodes + [self._disjunction(choice) for choice in condition.choices]

    def _disjunction(self, options: tuple[Condition, ...]) -> int:
        node = self._disjunctions.get(options)
        if node is None:
            node = self._disjunctions[options] = self._size
            self._size += 1
            for option in options:
                self._rules.append((self._nodes(option), [node], -1))
        return node

    def _add_action(self, schema: Schema, poll: Callable[[], None]) -> None:
        grounding, reachable = self._grounding, self._grounding.task.reachable
        factors = factorise(schema, grounding.task.domain, self._tracked)
        cases = []
        for factor in factors:
            found = []
            for row in factor.candidates.rows(reachable):
                poll()
                binding: dict[Term, int] = dict(zip(factor.candidates.variables, row, strict=True))
                if (condition := grounding.condition(factor.condition, binding)) is not None:
                    found.append((row, condition, binding))
            if not found:
                return
            cases.append(found)
        columns = [variable for factor in factors for variable in factor.candidates.variables]
        others = [[(row, condition) for row, condition, _ in found] for found in cases[1:]]
        family = _Family(schema, others, picker([columns.index(name) for name in schema.parameters]))
        shared = [self._disjunction(tuple(condition for _, condition in found)) for found in others]
        effects = [effect for effect in schema.effects if effect.adds or effect.atom[0] in self._tracked]
        for row, condition, binding in cases[0]:
            cost = grounding.cost(schema, binding)
            if cost == math.inf:
                continue
            needs = self._nodes(condition) + shared
            for when, sets, clears in grounding.changes(effects, binding):
                gives = [self._node(self._present, bit) for bit in bits_of(sets)]
                gives += self._absences(clears) if clears else ()
                self._rules.append((needs if when is TRUE else needs + self._nodes(when), gives, len(self.moves)))
            self.moves.append(Move(family, row, condition, cost + STEP_COST))

    def _compile(self) -> None:
        """Keep the rules that can matter to the goal, in flat lists for the inner loop."""
        givers: list[list[int]] = [[] for _ in range(self._size)]
        for index, (_, gives, _) in enumerate(self._rules):
            for node in gives:
                givers[node].append(index)
        relevant, kept, pending = {_GOAL}, set(), [_GOAL]
        while pending:
            for index in givers[pending.pop()]:
                if index not in kept:
                    kept.add(index)
                    pending += [node for node in self._rules[index][0] if node not in relevant]
                    relevant.update(self._rules[index][0])
        rules = [self._rules[index] for index in sorted(kept)]
        self._needs = [list(dict.fromkeys(needs)) or [_START] for needs, _, _ in rules]
        self._gives = [[node for node in gives if node in relevant] for _, gives, _ in rules]
        self._move_of = [move for _, _, move in rules]
        self._costs = [self.moves[move].cost if move >= 0 else 0.0 for move in self._move_of]
        self._counts = [len(needs) for needs in self._needs]
        self._users: list[list[int]] = [[] for _ in range(self._size)]
        for index, needs in enumerate(self._needs):
            for node in needs:
                self._users[node].append(index)
        self._present_mask = sum(bit for bit, node in self._present.items() if node in relevant)
        self._absences_used = [(bit, node) for bit, node in self._absent.items() if node in relevant]

    def estimate(self, state: int) -> Estimate | None:
        """None if the goal is out of reach from `state`."""
        true = [_START, *map(self._present.__getitem__, bits_of(state & self._present_mask))]
        true += [node for bit, node in self._absences_used if not state & bit]
        cost, supporter = self._explore(true)
        if cost[_GOAL] == math.inf:
            return None
        chosen: dict[int, bool] = {}
        seen, pending = set(), [_GOAL]
        while pending:
            rule = supporter[pending.pop()]
            if rule not in seen and rule >= 0:
                seen.add(rule)
                unmet = [node for node in self._needs[rule] if cost[node]]
                pending += unmet
                if (move := self._move_of[rule]) >= 0:
                    chosen[move] = not unmet or chosen.get(move, False)
        moves = self.moves
        return Estimate(
            sum(moves[move].cost for move in chosen), [moves[move] for move in sorted(chosen) if chosen[move]]
        )

    def _explore(self, true: Sequence[int]) -> tuple[list[float], list[int]]:
        users, gives = self._users, self._gives
        waiting, total = self._counts[:], self._costs[:]
        cost, supporter = [math.inf] * self._size, [-1] * self._size
        for node in true:
            cost[node] = 0.0
        heap = [(0.0, node) for node in sorted(true)]
        while heap:
            reached, node = heappop(heap)
            if reached > cost[node]:
                continue
            if node == _GOAL:
                break
            for rule in users[node]:
                if waiting[rule] > 1:
                    waiting[rule] -= 1
                    total[rule] += reached
                    continue
                price = total[rule] + reached
                for given in gives[rule]:
                    if price < cost[given]:
                        cost[given] = price
                        supporter[given] = rule
                        heappush(heap, (price, given))
        return cost, supporter

    def applicable(self, state: int) -> Iterable[Move]:
        """The moves whose own conditions hold in `state`."""
        return [move for move in self.moves if move.condition.holds(state)]

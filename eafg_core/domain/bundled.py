"""The bundled predicates, in the order in which prompts list them."""

from eafg_core.domain import (
    closed,
    filled,
    heated,
    holding,
    in_,
    inspected,
    on,
    opened,
    sprinkled,
    turned_off,
    turned_on,
)
from eafg_core.domain.predicate import Definition

BUNDLED: tuple[Definition, ...] = (
    opened,
    closed,
    inspected,
    holding,
    on,
    in_,
    sprinkled,
    filled,
    turned_on,
    turned_off,
    heated,
)
PREDICATES = tuple(definition.predicate for definition in BUNDLED)

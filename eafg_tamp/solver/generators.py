"""Adapters from plain functions to stream procedures.

A stream procedure takes the stream's inputs and returns an iterator. Each item is one call's results: a list of
output tuples, empty when the call found nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

Outputs = Sequence[Any]
Procedure = Callable[..., Iterator[Sequence[Outputs]]]


def from_list_gen_fn(function: Callable[..., Iterable[Sequence[Outputs] | None]]) -> Procedure:
    """`function` yields lists of output tuples."""
    return lambda *inputs, **state: (batch or [] for batch in function(*inputs, **state))


def from_gen_fn(function: Callable[..., Iterable[Outputs | None]]) -> Procedure:
    """`function` yields output tuples, or None for an attempt that failed."""
    return lambda *inputs, **state: ([] if outputs is None else [outputs] for outputs in function(*inputs, **state))


def from_list_fn(function: Callable[..., Sequence[Outputs] | None]) -> Procedure:
    """`function` is called once and returns all its output tuples."""
    # A list's iterator tells its length, so the solver sees that it is spent without another call.
    return lambda *inputs, **state: iter([function(*inputs, **state) or []])


def from_fn(function: Callable[..., Outputs | None]) -> Procedure:
    """`function` is called once and returns one output tuple, or None."""

    return from_list_fn(lambda *inputs, **state: [] if (outputs := function(*inputs, **state)) is None else [outputs])


def from_test(test: Callable[..., object]) -> Procedure:
    """`test` says whether the stream's certified facts hold of its inputs."""
    return from_fn(lambda *inputs, **state: () if test(*inputs, **state) else None)

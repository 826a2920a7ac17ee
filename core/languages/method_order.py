"""Orders in which ancestors are searched. Each takes the bases' own orders and merges them."""

from itertools import chain
from typing import TypeVar

T = TypeVar("T")


def depth_first(orders: list[list[T]]) -> list[T]:
    """Left to right; a shared ancestor comes after all that inherit from it."""
    return list(dict.fromkeys(reversed(list(chain.from_iterable(orders)))))[::-1]


def c3(orders: list[list[T]]) -> list[T]:
    if len(orders) == 1:
        return orders[0]
    rest = [*orders, [order[0] for order in orders]]
    merged: list[T] = []
    while rest := [order for order in rest if order]:
        heads = (order[0] for order in rest)
        head = next((h for h in heads if not any(h in order[1:] for order in rest)), None)
        if head is None:
            return depth_first(orders)
        merged.append(head)
        rest = [order[1:] if order[0] == head else order for order in rest]
    return merged

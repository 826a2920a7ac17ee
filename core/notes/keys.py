"""The parts of a symbol's key, such as `Cart.size#2`."""

import re

_NUMBER = re.compile(r"#\d+(?=\.|$)")


def unnumbered(key: str) -> str:
    """Without the numbers that tell definitions of one name apart, as these shift."""
    return _NUMBER.sub("", key) if "#" in key else key


def name_of(key: str) -> str:
    return unnumbered(key).rpartition(".")[2]


def owner_of(key: str) -> str:
    return unnumbered(key).rpartition(".")[0]


def is_named_after_owner(key: str) -> bool:
    """As a constructor is in some languages."""
    return name_of(key) == name_of(owner_of(key))

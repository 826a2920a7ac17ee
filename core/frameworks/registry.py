"""The recognisers, and when each is asked."""

from collections.abc import Iterator, Sequence
from typing import Any

from codemoor.core.frameworks import django, drizzle
from codemoor.core.graph.evaluator import MemberRule
from codemoor.core.graph.resolver import Resolver
from codemoor.core.languages.facts import FileFacts, Reference

Finding = tuple[str, dict[str, Any]]  # its kind, and its fields

_RECOGNISERS = {"typescript": [drizzle.recognise]}
_SCHEMA_PACKAGES = (django.PACKAGE, drizzle.PACKAGE)
MEMBER_RULES: dict[str, MemberRule] = {"python": django.member_rule}


def needs_names(facts: FileFacts) -> bool:
    """Whether recognisers in other files may need the names in this one's strings."""
    return any(specifier.startswith(_SCHEMA_PACKAGES) for specifier in facts.imported)


def recognise(resolver: Resolver, references: Sequence[Reference]) -> Iterator[Finding]:
    for recogniser in _RECOGNISERS.get(resolver.file.language.name, ()):
        yield from recogniser(resolver, references)

"""Java, as the rest of Codemoor sees it."""

from functools import cache
from pathlib import Path

from codemoor.core.languages.java import slots
from codemoor.core.languages.java.imports import FileWalker
from codemoor.core.languages.java.tokens import TOKENS
from codemoor.core.languages.language import Language
from codemoor.core.languages.reading import prelude_facts


@cache
def _library() -> dict[str, str]:
    """The prelude's classes by their full names."""
    return {d.published: d.slot for d in prelude_facts(LANGUAGE).definitions if d.published}


LANGUAGE: Language = Language(
    name="java",
    extract=lambda parsed: FileWalker(parsed).run(),
    tokens=TOKENS,
    grammar_for=lambda path: "java",
    publishes=True,
    rival_publishers=True,
    prelude=Path(__file__).with_name("prelude.txt"),
    library_slot=lambda name: _library().get(name),
    is_builtin=lambda slot: slot[:1].isupper() and slots.is_type_slot(slot),
    root_class="Object",
    string_class="String",
    tuple_class=slots.ARRAY,
    constructor_slots=(slots.CONSTRUCTOR,),
    implicit_receiver=True,
    single_method_interfaces=True,
    distinct_overloads=True,
    inherits_overloads=True,
    conversions={f"${primitive}": (box,) for primitive, box in slots.BOXES.items()}
    | {box: (f"${primitive}",) for primitive, box in slots.BOXES.items()},
)

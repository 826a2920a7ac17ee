"""Python, as the rest of Codemoor sees it."""

import builtins
from importlib.util import decode_source
from pathlib import Path

from codemoor.core.errors import Skipped
from codemoor.core.languages.language import Language
from codemoor.core.languages.method_order import c3
from codemoor.core.languages.python.definitions import PythonWalker
from codemoor.core.languages.python.imports import resolve_import, submodule
from codemoor.core.languages.python.tokens import TOKENS

_BUILT_INS = frozenset(dir(builtins)) - {"_"}
_LIBRARIES = frozenset(
    [
        "typing",
        "typing_extensions",
        "collections",
        "collections.abc",
        "builtins",
        "contextlib",
        "copy",
        "enum",
        "functools",
        "itertools",
        "queue",
    ]
)
_SPELLINGS = {
    "List": "list",
    "Dict": "dict",
    "Set": "set",
    "FrozenSet": "frozenset",
    "Tuple": "tuple",
    "Deque": "deque",
    "DefaultDict": "defaultdict",
    "AbstractContextManager": "ContextManager",
    "AsyncContextManager": "ContextManager",
}


def _library_slot(name: str) -> str | None:
    module, _, member = name.rpartition(".")
    return _SPELLINGS.get(member, member) if module in _LIBRARIES else None


def _decode(data: bytes) -> str:
    try:
        return decode_source(data)
    except (SyntaxError, ValueError, LookupError) as error:
        raise Skipped(f"not in its declared encoding: {error}") from None


LANGUAGE = Language(
    name="python",
    extract=lambda parsed: PythonWalker(parsed).run(),
    tokens=TOKENS,
    grammar_for=lambda path: "python",
    decode=_decode,
    resolve_import=resolve_import,
    submodule=submodule,
    star_skips=lambda slot: slot.startswith("_"),
    prelude=Path(__file__).with_name("prelude.txt"),
    library_slot=_library_slot,
    is_builtin=_BUILT_INS.__contains__,
    root_class="object",
    string_class="str",
    tuple_class="tuple",
    method_order=c3,
    constructor_slots=("__init__", "__new__"),
    call_slot="__call__",
    explicit_receiver=True,
    implicit_type_parameters=True,
    structural_interfaces=True,
    narrows_on_assignment=True,
    conversions={"int": ("float",), "bool": ("int", "float")},
)

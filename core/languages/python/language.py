"""Python, as the rest of Codemoor sees it."""

import builtins
from importlib.util import decode_source
from pathlib import Path

from codemoor.core.errors import Skipped
from codemoor.core.languages.facts import FileFacts
from codemoor.core.languages.language import Language
from codemoor.core.languages.method_order import c3
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.python.definitions import PythonWalker
from codemoor.core.languages.python.imports import resolve_import, stub_path, submodule
from codemoor.core.languages.python.outside import may_have
from codemoor.core.languages.python.recovery import recovered
from codemoor.core.languages.python.tokens import TOKENS

_BUILT_INS = frozenset(dir(builtins)) - {"_"}
# The prelude declares members of these modules under their own names.
_LIBRARIES = frozenset(
    {"builtins", "collections", "collections.abc", "contextlib", "copy", "functools", "itertools"}
    | {"queue", "typing", "typing_extensions"}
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
    "AbstractAsyncContextManager": "ContextManager",
    "AsyncExitStack": "ExitStack",
}
# Single members of other modules, and the declaration that has their type.
_BORROWED = {
    "asyncio.Future": "Future",
    "asyncio.Task": "Future",
    "asyncio.Queue": "AsyncQueue",
    "asyncio.create_task": "create_task",
    "asyncio.ensure_future": "create_task",
    "asyncio.wait_for": "create_task",
    "asyncio.run": "run_until_complete",
    "contextvars.ContextVar": "ContextVar",
    "dataclasses.replace": "copy",
    "sqlalchemy.orm.Mapped": "Mapped",
    "weakref.ref": "weak_reference",
    "weakref.proxy": "copy",
}


def _library_slot(name: str) -> str | None:
    module, _, member = name.rpartition(".")
    return _SPELLINGS.get(member, member) if module in _LIBRARIES else _BORROWED.get(name)


def _walk(parsed: Parsed) -> FileFacts:
    return PythonWalker(parsed).run()


def _extract(parsed: Parsed) -> FileFacts:
    return recovered(parsed, _walk) if parsed.root.has_error else _walk(parsed)


def _decode(data: bytes) -> str:
    try:
        return decode_source(data)
    except (SyntaxError, ValueError, LookupError) as error:
        raise Skipped(f"not in its declared encoding: {error}") from None


LANGUAGE = Language(
    name="python",
    extract=_extract,
    tokens=TOKENS,
    grammar_for=lambda path: "python",
    decode=_decode,
    resolve_import=resolve_import,
    submodule=submodule,
    star_skips=lambda slot: slot.startswith("_"),
    stub_path=stub_path,
    prelude=Path(__file__).with_name("prelude.txt"),
    library_slot=_library_slot,
    is_builtin=_BUILT_INS.__contains__,
    root_class="object",
    string_class="str",
    tuple_class="tuple",
    method_order=c3,
    may_have=may_have,
    constructor_slots=("__init__", "__new__"),
    call_slot="__call__",
    descriptor_slot="__get__",
    explicit_receiver=True,
    implicit_type_parameters=True,
    structural_interfaces=True,
    narrows_on_assignment=True,
    conversions={"int": ("float",), "bool": ("int", "float")},
)

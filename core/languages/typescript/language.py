"""TypeScript and JavaScript, as the rest of Codemoor sees them."""

from pathlib import Path

from codemoor.core.languages.facts import WHOLE, FileFacts
from codemoor.core.languages.language import Language
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.typescript.components import ComponentWalker, code_of, is_component
from codemoor.core.languages.typescript.imports import declared_beside, resolve_import
from codemoor.core.languages.typescript.library import is_builtin, library_slot
from codemoor.core.languages.typescript.modules import ModuleWalker
from codemoor.core.languages.typescript.repairs import repaired
from codemoor.core.languages.typescript.tokens import TOKENS
from codemoor.core.languages.typescript.types import CALL_SLOT, INDEX


def _grammar(path: str) -> str:
    if path.endswith((".js", ".jsx", ".mjs", ".cjs")):
        return "javascript"
    return "tsx" if path.endswith(".tsx") else "typescript"


def _extract(parsed: Parsed) -> FileFacts:
    problem = ""
    if parsed.root.has_error:
        parsed, problem = repaired(parsed, code_of(parsed.path, parsed.source))
    facts = (ComponentWalker if is_component(parsed.path) else ModuleWalker)(parsed).run()
    facts.problem = problem or facts.problem
    return facts


LANGUAGE = Language(
    name="typescript",
    extract=_extract,
    tokens=TOKENS,
    grammar_for=_grammar,
    code_of=code_of,
    resolve_import=resolve_import,
    submodule=declared_beside,
    lists_exports=True,
    star_skips=lambda slot: slot in ("default", WHOLE),
    publishes=True,
    prelude=Path(__file__).with_name("prelude.txt"),
    library_slot=library_slot,
    is_builtin=is_builtin,
    root_class="Object",
    string_class="String",
    tuple_class="Array",
    function_class="Function",
    separate_statics=True,
    constructor_slots=("constructor",),
    call_slot=CALL_SLOT,
    index_slot=INDEX,
    has_extensions=True,
    merges_declarations=True,
    structural_interfaces=True,
    checks_arity=False,
)

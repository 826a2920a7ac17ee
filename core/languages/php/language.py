"""PHP, as the rest of Codemoor sees it."""

from pathlib import Path

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import FileFacts
from codemoor.core.languages.language import Files, Language
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.php.definitions import MIXIN, PhpWalker
from codemoor.core.languages.php.doc_types import ARRAY
from codemoor.core.languages.php.tokens import TOKENS
from codemoor.core.source.paths import join, parent


def _extract(parsed: Parsed) -> FileFacts:
    facts = PhpWalker(parsed).run()
    if not parsed.path:
        for definition in facts.definitions:
            definition.flags |= f.COMPLETE * (definition.kind == "interface")
    return facts


def _included(files: Files, importer: str, name: str) -> Expr:
    path = join(parent(importer), name)
    return (x.FILE, path) if files.exists(path) else None


LANGUAGE = Language(
    name="php",
    extract=_extract,
    tokens=TOKENS,
    grammar_for=lambda path: "php",
    resolve_import=_included,
    publishes=True,
    rival_publishers=True,
    prelude=Path(__file__).with_name("prelude.txt"),
    library_slot=lambda name: name,
    heirs_of_outside=True,
    inherits_results=True,
    # Libraries, unlike PHP's own classes, keep a project's objects: `$request->user()`.
    hands_back=lambda name: "\\" in name,
    tuple_class=ARRAY,
    constructor_slots=("__construct()",),
    call_slot="__invoke()",
    forward_slot=MIXIN,
)

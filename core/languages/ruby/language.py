"""Ruby, as the rest of Codemoor sees it."""

import re
from typing import Any

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.language import Files, Language
from codemoor.core.languages.method_order import depth_first
from codemoor.core.languages.ruby import library
from codemoor.core.languages.ruby.specs import RubyWalker
from codemoor.core.languages.ruby.tokens import TOKENS
from codemoor.core.source.paths import join, parent, upward

_LOAD_PATH = ("lib", "test", "spec")
_BARE_BLOCK = re.compile(rb"(,\s*)&$", re.M)


def _parsable(path: str, source: bytes) -> bytes:
    """The grammar cannot read `render :row, &` at the end of a line. A digit takes its place."""
    return _BARE_BLOCK.sub(rb"\g<1>0", source) if b" &\n" in source else source


def _required(files: Files, importer: str, name: str) -> Expr:
    """A name that starts with "./" is relative. Others are looked for as a gem lays them out."""
    file = name.removesuffix(".rb") + ".rb"
    if name.startswith("./"):
        paths = [join(parent(importer), file)]
    else:
        roots = [join(folder, root) for folder in upward(parent(importer)) for root in _LOAD_PATH]
        paths = [join(root, file) for root in (*roots, "")]
    return next(((x.FILE, path) for path in paths if files.exists(path)), None)


def _ancestors(orders: list[list[Any]]) -> list[Any]:
    """Modules come before the superclass, in whichever opening of the class they are included."""
    return depth_first(sorted(orders, key=lambda order: order[0].kind in ("class", "struct")))


LANGUAGE = Language(
    name="ruby",
    extract=lambda parsed: RubyWalker(parsed).run(),
    tokens=TOKENS,
    grammar_for=lambda path: "ruby",
    code_of=_parsable,
    resolve_import=_required,
    publishes=True,
    prelude=library.PRELUDE,
    library_slot=library.SLOTS.get,
    root_class="Object",
    string_class="String",
    tuple_class="Array",
    function_class="Proc",
    method_order=_ancestors,
    separate_statics=True,
    constructor_slots=("initialize",),
    forward_slot="@@missing",
    implicit_receiver=True,
    has_extensions=True,
    heirs_fill_in=True,
    redefines=True,
)

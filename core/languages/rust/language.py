"""Rust, as the rest of Codemoor sees it."""

from pathlib import Path

from codemoor.core.languages.language import Language
from codemoor.core.languages.rust.definitions import ROOT_CLASS
from codemoor.core.languages.rust.imports import STANDARD, resolve_import, submodule
from codemoor.core.languages.rust.modules import ModuleWalker
from codemoor.core.languages.rust.tokens import TOKENS

# Names in scope everywhere that the prelude does not declare.
_BUILT_INS = frozenset(
    [
        *("Clone", "Copy", "Default", "Drop", "Eq", "Extend", "From", "FromIterator", "Ord"),
        *("PartialEq", "PartialOrd", "Send", "Sized", "Sync", "ToOwned", "ToString", "TryFrom"),
        *("Unpin", "fn drop", "fn size_of"),
    ]
)
# The prelude's stand-ins for outside names, by their last two segments.
_STAND_INS = {
    **dict.fromkeys(("slice.Iter", "slice.IterMut", "vec.IntoIter", "vec.Drain"), "Iterator"),
    **dict.fromkeys(("cell.Ref", "cell.RefMut", "sync.MutexGuard"), "_Guard"),
    **dict.fromkeys(("sync.RwLockReadGuard", "sync.RwLockWriteGuard"), "_Guard"),
    **dict.fromkeys(("sync.LazyLock", "cell.LazyCell", "mem.ManuallyDrop"), "_Guard"),
    "mem.fn take": "fn _taken",
    "mem.fn replace": "fn _replaced",
    **dict.fromkeys(("iter.fn once", "iter.fn repeat"), "fn _repeated"),
    **dict.fromkeys(("iter.Rev", "iter.Cloned", "iter.Copied", "iter.Fuse"), "Peekable"),
    **dict.fromkeys(("iter.Skip", "iter.Take", "iter.Filter", "iter.Chain"), "Peekable"),
    "sync.OnceLock": "OnceCell",
}
# The same for crates that most programs use, by their whole names.
_CRATES = {
    **dict.fromkeys(("parking_lot.Mutex", "parking_lot.RwLock"), "_Lock"),
    **dict.fromkeys(("tokio.sync.Mutex", "tokio.sync.RwLock"), "_AsyncLock"),
    **dict.fromkeys(("once_cell.sync.Lazy", "once_cell.unsync.Lazy"), "_Guard"),
    **dict.fromkeys(("once_cell.sync.OnceCell", "once_cell.unsync.OnceCell"), "OnceCell"),
    "rustc_hash.FxHashMap": "HashMap",
    "rustc_hash.FxHashSet": "HashSet",
}
_LIKE_STANDARD = (*STANDARD, "indexmap", "hashbrown")


def _library_slot(name: str) -> str | None:
    segments = name.split(".")
    last = segments[-1]
    if segments[0] in _LIKE_STANDARD:
        return _STAND_INS.get(".".join(segments[-2:])) or (last if last[:1].isupper() else None)
    # A crate's own `Result` is the standard one with its error filled in.
    return "Result" if last == "Result" else _CRATES.get(name)


LANGUAGE = Language(
    name="rust",
    extract=lambda parsed: ModuleWalker(parsed).run(),
    tokens=TOKENS,
    grammar_for=lambda path: "rust",
    resolve_import=resolve_import,
    submodule=submodule,
    imports_by_folder=False,
    publishes=True,
    prelude=Path(__file__).with_name("prelude.txt"),
    library_slot=_library_slot,
    is_builtin=_BUILT_INS.__contains__,
    root_class=ROOT_CLASS,
    string_class="str",
    tuple_class="tuple",
    call_slot="_CALLED",
    forward_slot="Target",
    explicit_receiver=True,
    has_extensions=True,
    has_impls=True,
)

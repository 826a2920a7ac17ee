"""Makes an anchor: records what a symbol, file or folder is at this moment."""

from typing import TYPE_CHECKING

from codemoor.core.answers.lookup import NotFound, find, relative_path
from codemoor.core.graph.sites import RESOLVED
from codemoor.core.languages import facts as f
from codemoor.core.notes.fingerprint import VERSION
from codemoor.core.notes.format import Anchor
from codemoor.core.redaction import redact

if TYPE_CHECKING:
    from codemoor.core.view import View

_MOST_RESTED_ON = 24
_RESTING_KINDS = (f.CALL, f.SUPER, f.CONSTRUCT, f.READ, f.DECORATE, f.RENDER)


def anchor_on(view: "View", written: str) -> tuple[Anchor, str]:
    """The anchor, and why it is unverified if it is."""
    path = relative_path(view.root, written)
    try:
        if (view.root / path).is_dir():
            return Anchor((path or ".") + "/", "folder"), ""
    except OSError:  # too long for a file's name
        pass
    if view.sources.code(path):
        return anchor_at(view, path, ""), ""
    try:
        symbol = find(view.root, view.codemap, written)[0]
        return anchor_at(view, symbol.path, symbol.key), ""
    except NotFound as problem:
        return Anchor(redact(path)), str(problem)


def anchor_at(view: "View", path: str, key: str) -> Anchor:
    code = view.sources.code(path)
    if code is None or (key and key not in code.definitions):
        raise NotFound(f"{path} changed while the note was being anchored")
    *hashes, sketch = code.fingerprint(key)
    fingerprint = " ".join((str(VERSION), *hashes))
    if not key:
        return Anchor(path, "file", fingerprint, sketch)
    own = code.definitions[key]
    namesakes = len(view.codemap.named(own.name))
    siblings = sum(d.owner == own.owner for d in code.definitions.values())
    rests_on = _rests_on(view, path, key) if own.kind not in f.CLASS_KINDS else ()
    return Anchor(f"{path}:{key}", own.kind, fingerprint, sketch, rests_on, namesakes, siblings)


def _rests_on(view: "View", path: str, key: str) -> tuple[tuple[str, str], ...]:
    """The functions that it surely calls and the constants that it surely reads."""
    codemap = view.codemap
    inner = {s.id for s in codemap.symbols_in(path) if s.key == key or s.key.startswith(key + ".")}
    sites = [site for site in codemap.sites_in(path) if site.user in inner]
    used = [
        one
        for s in sorted(sites)
        if s.status == RESOLVED and s.kind in _RESTING_KINDS
        for one in s.targets
    ]
    symbols = [
        symbol
        for symbol in codemap.symbols(
            [one for one in dict.fromkeys(used) if one not in inner]
        ).values()
        if symbol.kind not in f.TYPE_KINDS and not symbol.flags & f.IMPLIED
    ]
    found = []
    for symbol in sorted(symbols, key=lambda s: s.kind != "constant")[:_MOST_RESTED_ON]:
        code = view.sources.code(symbol.path)
        if code and symbol.key in code.definitions:
            found.append((symbol.address, code.fingerprint(symbol.key).code))
    return tuple(sorted(found))

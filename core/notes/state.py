"""An anchor's state: what it recorded, against today's code. It is computed, never stored."""

import re
from typing import TYPE_CHECKING, Final, NamedTuple

from codemoor.core.notes.format import Anchor
from codemoor.core.notes.sources import Sources
from codemoor.core.notes.store import Note

if TYPE_CHECKING:
    from codemoor.core.languages.facts import Definition
    from codemoor.core.notes.code import Code

VERIFIED: Final = "verified"
SUSPECT: Final = "suspect"
STALE: Final = "stale"
ORPHANED: Final = "orphaned"
UNVERIFIED: Final = "unverified"
UNANCHORED: Final = "unanchored"
WORST_FIRST: Final = (STALE, ORPHANED, SUSPECT, UNVERIFIED, VERIFIED, UNANCHORED)
_FINGERPRINT_VERSION = "1"
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


class Recorded(NamedTuple):
    code: str
    types: str
    shape: str
    header: str


class Cause(NamedTuple):
    """Something that an anchor's code uses, and that has changed."""

    at: str  # its address then
    code: str  # its hash then
    path: str
    key: str


class Mooring(NamedTuple):
    """Where an anchor is today, and how it holds."""

    anchor: Anchor
    path: str
    key: str
    state: str
    reason: str = ""
    causes: tuple[Cause, ...] = ()

    @property
    def address(self) -> str:
        return f"{self.path}:{self.key}" if self.key else self.path


def recorded(anchor: Anchor) -> Recorded | None:
    version, *hashes = anchor.fingerprint.split() or [""]
    return Recorded(*hashes) if version == _FINGERPRINT_VERSION and len(hashes) == 4 else None


def commit_of_anchor(note: Note, anchor: Anchor) -> str:
    """What was checked out when the anchor was recorded. Later versions may only carry it along."""
    commit = note.current.commit
    for version in reversed(note.versions[: note.versions.index(note.current) + 1]):
        if anchor not in version.anchors:
            break
        commit = version.commit
        if version.action not in ("retire", "revise", "supersede"):
            break
    # A note file is untrusted, and this goes to git.
    return commit if _COMMIT.fullmatch(commit) else ""


def moor(sources: Sources, anchor: Anchor) -> Mooring:
    """Look for it at its own address."""
    path, key = anchor.place
    was = recorded(anchor)
    if anchor.kind == "folder" or (was is None and anchor.at.endswith("/")):
        return Mooring(anchor, path, "", UNANCHORED)
    if was is None:
        why = (
            "its fingerprint cannot be read" if anchor.fingerprint else "its anchor never resolved"
        )
        return Mooring(anchor, path, key, UNVERIFIED, why)
    code = sources.code(path) if not path.startswith(("/", "../")) else None
    if code is None:
        return Mooring(anchor, path, key, ORPHANED, f"{path} is gone")
    if not key:
        return judge(sources, anchor, code, "")
    if found := _among(code, code.namesakes(key), was):
        return judge(sources, anchor, code, found.key)
    name = re.escape(re.sub(r"#\d+$", "", key).rpartition(".")[2])
    if (code.is_broken or code.analysed is None) and re.search(rf"(?<!\w){name}(?!\w)", code.text):
        return Mooring(anchor, path, key, STALE, "its code does not parse at the moment")
    return Mooring(anchor, path, key, ORPHANED, f"{key} is no longer in {path}")


def _among(code: "Code", namesakes: list["Definition"], was: Recorded) -> "Definition | None":
    """Definitions of one name keep their own notes, even when their order changes."""
    if len(namesakes) <= 1:
        return namesakes[0] if namesakes else None
    prints = [(code.fingerprint(d.key), d) for d in namesakes]
    return max(prints, key=lambda p: (p[0].code == was.code, p[0].header == was.header))[1]


def judge(sources: Sources, anchor: Anchor, code: "Code", key: str) -> Mooring:
    was, now = recorded(anchor), code.fingerprint(key)
    assert was is not None
    state, reason = VERIFIED, ""
    if now.shape != was.shape:
        part = (
            "signature" if key and now.header != was.header and was.header != was.code else "code"
        )
        state, reason = STALE, f"its {part} changed"
    elif now.code != was.code:
        state, reason = SUSPECT, "the body of one of its members changed"
    elif now.types != was.types:
        state, reason = SUSPECT, "only its type annotations changed"
    elif causes := [
        Cause(at, one, *Anchor(at).place)
        for at, one in anchor.rests_on
        if _differs(sources, at, one)
    ]:
        reason = f"it uses {', '.join(cause.at for cause in causes)}, which changed"
        return Mooring(anchor, code.path, key, SUSPECT, reason, tuple(causes))
    return Mooring(anchor, code.path, key, state, reason)


def _differs(sources: Sources, address: str, was: str) -> bool:
    """What has only moved has not changed, and what is gone shows as a change in its user."""
    path, key = Anchor(address).place
    code = sources.code(path) if not path.startswith(("/", "../")) else None
    namesakes = code.namesakes(key) if code else []
    return bool(code and namesakes and all(code.fingerprint(d.key).code != was for d in namesakes))

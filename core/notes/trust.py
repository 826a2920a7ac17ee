"""How far a note can be believed, from 0 to 1."""

from codemoor.core.notes import state as s

_BY_STATE = {
    s.VERIFIED: 0.75,
    s.UNANCHORED: 0.6,
    s.SUSPECT: 0.55,
    s.UNVERIFIED: 0.45,
    s.STALE: 0.3,
    s.ORPHANED: 0.2,
}


def trust(state: str, is_active: bool) -> float:
    return round(_BY_STATE[state] * (1 if is_active else 0.4), 2)

"""Finds notes by meaning, by keywords and by where they are, and ranks the trusted higher."""

import math
from collections.abc import Sequence

from codemoor.core.notes.memory import Checked
from codemoor.core.notes.nearness import ON_IT, nearness
from codemoor.core.notes.store import Note
from codemoor.core.notes.trust import trust_of
from codemoor.core.view import View

# Relevance is likeness in meaning, from 0 to 1, lifted by the share of the query's words.
_CHANCE_COVERAGE = 0.35  # a note can hold this much of a query by accident
_COVERAGE_WEIGHT = 0.6
_LEAST_LIKENESS = 0.115
_NOISE = 0.045  # added to that for each tenfold of notes past 100, as chance hits grow likelier
_ONE_WORD = 0.08  # of likeness, which any shared word brings
_LEAST_COVERAGE = 0.2  # without a model
_OF_THE_BEST = 0.4  # a note that is far behind the best is noise beside it
_NEARNESS_WEIGHT = 0.25
_TRUST_WEIGHT = 0.4
_SOUND = 0.6  # the trust of a new note that nothing speaks against


def recall(
    view: View, query: str, at: Sequence[str], most: int, among: Sequence[Note] | None = None
) -> tuple[list[Checked], int]:
    """The best notes, and how many matched. `among` replaces the notes that are searched."""
    view.meaning.remark = ""
    notes = view.meaning.recallable(view) if among is None else among
    near: dict[str, float] = {}
    for written in at:
        for note, value in nearness(view, written, notes).items():
            near[note] = max(near.get(note, 0), value)
    if query.strip() and notes:
        leading, total = _relevant(view, query, notes, near, 2 * most)
    else:
        found = [note for note in notes if not at or note.id in near]
        found.sort(key=lambda n: (near.get(n.id), n.heads[-1].created, n.id), reverse=True)
        leading, total = [(note, near.get(note.id, 1)) for note in found[: 2 * most]], len(found)
    checked = view.memory.check_all([note for note, _ in leading])
    remark = view.meaning.remark
    ranks = {
        one.id: _rank(score, trust_of(view, one).score)
        for one, (_, score) in zip(checked, leading, strict=True)
    }
    view.meaning.remark = remark
    return sorted(checked, key=lambda one: ranks[one.id], reverse=True)[:most], total


def _rank(relevance: float, trust: float) -> tuple[float, float]:
    """Low trust sinks a note. High trust only decides ties, or being found would feed itself."""
    return relevance * (1 - _TRUST_WEIGHT * max(1 - trust / _SOUND, 0)), trust


def _relevant(
    view: View, query: str, notes: Sequence[Note], near: dict[str, float], most: int
) -> tuple[list[tuple[Note, float]], int]:
    import numpy as np

    from codemoor.core.notes.keywords import highest

    coverage, likeness = view.meaning.match(view, query, notes)
    scores, is_match = coverage, coverage >= _LEAST_COVERAGE
    if likeness is not None:
        lift = _COVERAGE_WEIGHT * np.maximum(coverage - _CHANCE_COVERAGE, 0)
        by_meaning = np.maximum(likeness, 0) + lift
        least = _LEAST_LIKENESS + _NOISE * max(math.log10(len(notes)) - 2, 0)
        is_alike = by_meaning >= least + _ONE_WORD * (coverage > 0)
        # A note that waits for its vector goes by its words.
        waits = np.isnan(likeness)
        scores = np.where(waits, coverage, by_meaning)
        is_match = np.where(waits, is_match, is_alike)
    if is_match.any():
        is_match &= scores >= _OF_THE_BEST * scores[is_match].max()
    if near:
        closeness = np.array([near.get(note.id, 0) for note in notes], np.float32)
        is_match |= (closeness == ON_IT) | ((closeness > 0) & (scores >= _LEAST_LIKENESS))
        scores = scores + _NEARNESS_WEIGHT * closeness
    total = int(is_match.sum())
    best = highest(np.where(is_match, scores, -1), min(most, total))
    return [(notes[place], float(scores[place])) for place in best], total

"""Which notes hold which words. It lives in memory, and only ever grows."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from codemoor.core.notes.format import Version
from codemoor.core.notes.store import Note
from codemoor.core.notes.words import stems

_LENGTH_COST = 0.15  # how much less a word counts in a note of twice the usual length


def highest(scores: NDArray[np.float32], most: int) -> list[int]:
    """The places of the highest scores, best first."""
    least = np.partition(scores, -most)[-most] if 0 < most < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:most]].tolist()  # type: ignore[no-any-return]


class Keywords:
    def __init__(self) -> None:
        self._rows: dict[int, int] = {}  # by the identity of a version, as hashing one is slow
        self._versions: list[Version] = []  # kept, so that no identity is used again
        self._lengths: list[int] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._arrays: dict[str, NDArray[np.intp]] = {}

    def select(self, notes: Sequence[Note]) -> "Selection":
        known = self._rows.get
        rows = np.array([known(id(note.heads[-1]), -1) for note in notes], np.intp)
        for place in np.flatnonzero(rows < 0).tolist():
            rows[place] = self._add(notes[place].current)
        return Selection(self, notes, rows, np.array(self._lengths, np.float32)[rows])

    def _add(self, version: Version) -> int:
        row = self._rows[id(version)] = len(self._versions)
        places = [anchor.at.replace("/", " ").replace(":", " ") for anchor in version.anchors]
        words = stems(" ".join((version.text, *places)))
        holders = self._holders
        for word in words:
            holders[word].append(row)
        self._versions.append(version)
        self._lengths.append(len(words))
        return row

    def holders(self, word: str) -> NDArray[np.intp]:
        rows = self._holders.get(word)
        if rows is None:
            return np.zeros(0, np.intp)
        if len(self._arrays.get(word, ())) != len(rows):
            self._arrays[word] = np.array(rows, np.intp)
        return self._arrays[word]

    def __len__(self) -> int:
        return len(self._versions)


class Selection:
    """Some notes to search. How rare a word is counts among these alone."""

    def __init__(
        self,
        keywords: Keywords,
        notes: Sequence[Note],
        rows: NDArray[np.intp],
        lengths: NDArray[np.float32],
    ) -> None:
        self.notes = notes
        self._keywords = keywords
        self._places = np.full(len(keywords) + 1, -1)  # the last stands for rows added later
        self._places[rows] = np.arange(len(rows))
        usual = max(float(lengths.sum()), 1) / max(len(rows), 1)
        self._discounts = 1 / (1 + _LENGTH_COST * np.log2(np.maximum(lengths / usual, 1)))

    @cached_property
    def texts(self) -> list[str]:
        return [note.heads[-1].text for note in self.notes]

    def closest(self, text: str, most: int) -> list[Note]:
        """Those that have most of its words."""
        shares = self.coverage(stems(text))
        return [self.notes[place] for place in highest(shares, most) if shares[place]]

    def coverage(self, words: Collection[str]) -> NDArray[np.float32]:
        """For each note, the share of these stems that it holds, where rare ones weigh more."""
        shares, total = np.zeros(len(self.notes), np.float32), 0.0
        for word in sorted(words):
            places = self._places.take(self._keywords.holders(word), mode="clip")
            places = places[places >= 0]
            weight = math.log(1 + (len(self.notes) + 1) / max(len(places), 1))
            shares[places] += weight
            total += weight
        shares *= self._discounts / (total or 1)
        return shares

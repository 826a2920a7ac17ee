"""What a text asserts, as far as its wording shows: amounts, names, and what it denies."""

import re
from functools import lru_cache
from typing import NamedTuple

from codemoor.core.notes.words import FILLER, stem

_NUMBERS = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_DAY = 86400
_UNITS = {
    name: (measure, factor)
    for measure, factor, names in [
        ("time", 0.001, "ms millisecond"),
        ("time", 1, "s sec second"),
        ("time", 60, "min minute"),
        ("time", 3600, "h hr hour"),
        ("time", _DAY, "d day night"),
        ("time", 7 * _DAY, "week"),
        ("time", 30 * _DAY, "month"),
        ("time", 360 * _DAY, "year"),
        ("size", 1, "byte"),
        ("size", 1 << 10, "kb kib kilobyte"),
        ("size", 1 << 20, "mb mib megabyte"),
        ("size", 1 << 30, "gb gib gigabyte"),
        ("size", 1 << 40, "tb tib terabyte"),
        ("share", 1, "% percent"),
        ("", 1, "px pixel hz time x"),
        ("", 100, "hundred"),
        ("", 1e3, "k thousand"),
        ("", 1e6, "million"),
    ]
    for name in names.split()
}
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week"}
_PERIODS |= {"monthly": "month", "yearly": "year", "annually": "year"}
_TOKEN = re.compile(
    rf"""(?P<clock>\b\d\d?:\d\d\b)
    |\b(?P<period>{"|".join(_PERIODS)})\b
    |\b(?P<number>\d+(?:[,_]\d{{3}})*(?:\.\d+)*|(?:{"|".join(_NUMBERS)})\b
        |(?:half\ an?|an?|every|each)(?=\ (?:minute|hour|day|night|week|month|year)\b))
        (?:[ -]?(?P<unit>{"|".join(_UNITS)})s?)?(?!\w)
    |(?P<word>`[^`]+`|(?<=\ )(?:[<>]=?|[!=]==?)(?=\ )|\w+(?:\.\w+|-\d\w*|['’]t\b)*)
    |(?P<stop>[,;:.!?()\n])""",
    re.X | re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n+")
_DENIALS = frozenset("not no never cannot without nor neither nothing none instead rather".split())  # noqa: SIM905
_CLAUSE_STARTS = frozenset("but because so since if when while unless although".split())  # noqa: SIM905

# In each row the words before the bar mean about the same, and those after it the opposite.
_SCALES = """
    enable | disable
    require mandatory need | optional
    allow permit accept | forbid forbidden ban prohibit reject deny refuse block disallow
    include | exclude omit
    obey respect honour honor | ignore skip
    synchronous synchronously sync | asynchronous asynchronously async
    ascending | descending
    automatic automatically | manual manually
    public | private
    mutable | immutable
    open | closed
    before | after
    first | last
    true | false
    eager eagerly | lazy lazily
    parallel concurrently | sequentially serially
    push | pull poll
    minimum min least | maximum max most
    store save keep kept persist retain hold |
    delete remove evict purge erase drop |
    raise throw |
    generate create produce render |
    limit cap |
    avoid prevent |
    hash digest |
"""
_POLES = {
    stem(word): (stem(row.split()[0]), bool(side))
    for row in _SCALES.strip().splitlines()
    for side, words in enumerate(row.split("|"))
    for word in words.split()
}


class Amount(NamedTuple):
    measure: str  # "" for a plain number
    value: float | str
    written: str


class Word(NamedTuple):
    written: str
    sense: str  # its stem, the same for synonyms and opposites; "" for filler, "#" for an amount
    is_name: bool = False
    denial: int = 0  # which of the text's denials it falls under, from 1
    is_opposite: bool = False  # of what `sense` says

    @property
    def is_negative(self) -> bool:
        return bool(self.denial) != self.is_opposite


class Claim(NamedTuple):
    words: tuple[Word, ...]
    amounts: tuple[Amount, ...]
    senses: dict[str, Word]  # the first word of each, in order


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


@lru_cache(maxsize=4096)
def claim(text: str) -> Claim:
    words: list[Word] = []
    amounts = []
    clause: list[Word] = []
    for token in _TOKEN.finditer(text + "."):
        written = token[0]
        if token["stop"] or written.lower() in _CLAUSE_STARTS:
            words += _with_denials(clause, len(words) + 1)
            clause = []
        if token["word"]:
            opens = not text[max(token.start() - 3, 0) : token.start()].strip()[-1:].strip(".!?")
            clause.append(_word(written, opens))
        elif not token["stop"]:
            amounts.append(_amount(token))
            clause.append(Word(written, "#"))
    senses: dict[str, Word] = {}
    for word in words:
        if word.sense not in ("", "#"):
            senses.setdefault(word.sense, word)
    return Claim(tuple(words), tuple(amounts), senses)


def _denies(written: str) -> bool:
    return written.lower() in _DENIALS or written.lower().endswith(("n't", "n’t"))


@lru_cache(maxsize=1 << 14)
def _word(written: str, opens_sentence: bool) -> Word:
    lower = written.lower()
    is_filler = lower in FILLER or lower in _CLAUSE_STARTS or lower in ("longer", "only")
    if _denies(lower) or (is_filler and written != "GET"):
        return Word(written, "")
    cased = written[1:] if opens_sentence else written
    if cased != cased.lower() or not written.isalpha():
        return Word(written, stem(lower) or lower, is_name=True)
    sense, is_opposite = _POLES.get(stem(lower), (stem(lower), False))
    return Word(written, sense, is_opposite=is_opposite)


def _with_denials(clause: list[Word], number: int) -> list[Word]:
    """A denial covers the rest of its clause. Two cancel, and so does `not ... until`."""
    denials = [at for at, word in enumerate(clause) if not word.sense and _denies(word.written)]
    denials = [at for at in denials if clause[at].written.lower() != "nor"] or denials[:1]
    if len(denials) != 1 or any(word.written == "until" for word in clause):
        return clause
    return clause[: denials[0]] + [word._replace(denial=number) for word in clause[denials[0] :]]


def _amount(token: re.Match[str]) -> Amount:
    if token["clock"]:
        return Amount("clock", token[0].zfill(5), token[0])
    number = (token["number"] or "a").casefold().replace(",", "").replace("_", "")
    unit = _PERIODS.get(token[0].casefold()) or (token["unit"] or "x").casefold()
    measure, factor = _UNITS.get(unit, ("", 1))
    if not number[0].isdecimal():
        count = _NUMBERS.get(number, 0.5 if number.startswith("half") else 1)
    elif number.count(".") > 1 or len(number) > 15:
        return Amount(measure, number, token[0])
    else:
        count = float(number)
    return Amount(measure, round(count * factor, 9), token[0])

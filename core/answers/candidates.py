"""Which symbols an open site, of which only the name is known, could mean."""

from collections.abc import Sequence
from typing import NamedTuple

from codemoor.core.answers.codemap import CodeMap
from codemoor.core.graph.sites import ANY_COUNT, open_id
from codemoor.core.languages import facts as f
from codemoor.core.languages.registry import language_named
from codemoor.core.source.paths import is_test, parent
from codemoor.core.store.reader import Symbol


class Candidate(NamedTuple):
    symbol: Symbol
    fewest: int
    most: int
    # Where it can be seen from: everywhere (""), the tests in a folder ("a/"), or one file.
    seen_from: str
    only_tests: bool
    likelier: Sequence["Candidate"] = ()  # a call that fits one of these is not listed for this one

    def fits(self, path: str, arguments: int) -> bool:
        if arguments != ANY_COUNT and (
            not self.fewest <= arguments <= self.most
            or any(other.fits(path, arguments) for other in self.likelier)
        ):
            return False
        if path == self.symbol.path:
            return True
        return path.startswith(self.seen_from) and (not self.only_tests or is_test(path))


def filed_under(symbol: Symbol) -> list[int]:
    """The open ids of the sites that could mean it."""
    if symbol.kind == "file" or (symbol.flags & f.SIGNATURE and "#" in symbol.key):
        return []
    slot = symbol.slot.removeprefix(f.UNLISTED)
    is_member = bool(symbol.owner) or symbol.slot != slot
    if symbol.flags & f.LOCAL and symbol.kind not in ("method", "property", "field"):
        return []
    language = language_named(symbol.language)
    ways = {True, not language.implicit_receiver} if is_member else {False}
    return [open_id(symbol.language, slot, through_receiver) for through_receiver in sorted(ways)]


def candidate(symbol: Symbol) -> Candidate:
    checked = language_named(symbol.language).checks_arity
    fewest, most = (symbol.fewest, symbol.most) if checked else (0, ANY_COUNT)
    only_tests = bool(symbol.flags & f.TEST)
    seen_from = ""
    if symbol.flags & f.PRIVATE or (
        only_tests and (symbol.flags & f.LOCAL or not is_test(symbol.path))
    ):
        seen_from = symbol.path
    elif only_tests and (folder := parent(symbol.path)):
        seen_from = folder + "/"
    return Candidate(symbol, fewest, most, seen_from, only_tests)


def candidates(codemap: CodeMap, name: str, filed: int) -> list[Candidate]:
    """What to list for a site. Fields of data are listed for a call only if nothing else fits.

    That is for brevity alone: a field's own `candidate` still fits the call, and so its users do.
    """

    def find() -> list[Candidate]:
        found = [candidate(one) for one in codemap.named(name) if filed in filed_under(one)]
        code = [one for one in found if not one.symbol.flags & f.DATA]
        return [one._replace(likelier=code) if one.symbol.flags & f.DATA else one for one in found]

    return codemap.kept(("candidates", name, filed), find)

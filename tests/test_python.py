"""Python's definitions as users see them, in finished and in half-typed code."""

import pytest

from codemoor.core.languages import facts as f
from codemoor.core.languages.python.language import LANGUAGE
from codemoor.core.languages.reading import read

AROUND = '''\
class Shop:
    """Sells things."""

    def before(self):
        """Opens."""
        return 1

    def broken(self):
        early()
        {}

    @marked
    def after(self, count):
        """Closes."""
        return late(count)

def last():
    pass
'''


def symbols(text):
    definitions = read(LANGUAGE, "shop.py", text)[1].definitions[1:]
    return {d.key: d for d in definitions if d.kind not in f.HIDDEN_KINDS}


@pytest.mark.parametrize(
    "typed",
    [
        "total = add(1,",
        "total = add(1, [2, {3:",
        "add(self.",
        "self.",
        "total =",
        "name = 'unfinished",
        'name = f"{self.',
        '"""Unfinished',
        "add(1,  # why\n            2",
        "if self.open",
        "for item in",
        "with open(",
        "add(1))",
        "import",
        "def",
        "lambda x: [",
        "? $",
    ],
)
def test_a_half_typed_statement_leaves_the_rest_as_it_is(typed):
    text = AROUND.format(typed)
    facts = read(LANGUAGE, "shop.py", text)[1]
    found = symbols(text)
    assert list(found) == ["Shop", "Shop.before", "Shop.broken", "Shop.after", "last"]
    after = found["Shop.after"]
    assert (after.doc, after.signature) == ("Closes.", "def after(self, count)")
    assert text[slice(*after.span)] == text[text.index("@marked") : text.index("\n\ndef last")]
    users = {name: facts.definitions[user].key for *_, user, name in facts.references}
    assert (users["early"], users["late"]) == ("Shop.broken", "Shop.after")
    assert facts.problem == "syntax error on line 10"


@pytest.mark.parametrize(
    "header",
    [
        "def broken",
        "def broken(self",
        "def broken(self, a:",
        "def broken(self)",
        "def broken(,,",
        "def broken(\n    ) -> list[in",
    ],
)
def test_a_half_typed_header_keeps_its_name_and_body(header):
    text = AROUND.format("pass").replace("def broken(self):", header)
    found = symbols(text)
    assert list(found) == ["Shop", "Shop.before", "Shop.broken", "Shop.after", "last"]
    assert found["Shop.broken"].last_line == 10 + header.count("\n")


def test_an_unfinished_call_is_still_a_reference():
    facts = read(LANGUAGE, "shop.py", AROUND.format("é = add(self.total,"))[1]
    on_line = [(name, col) for _, line, col, _, _, name in facts.references if line == 10]
    assert sorted(on_line) == [("add", 12), ("total", 21)]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("a = 3", "a = 3"),
        ("a = 'hidden'", "a"),
        ("a = b = 'hidden'", "a"),
        ("a, b = 'hidden', 2", "a"),
        ("a = lambda: hidden()", "a"),
        ("a: 'Shop' = make('hidden')", "a: 'Shop'"),
        ("a: Literal['hidden']", "a: Literal[...]"),
        ("a: Annotated[int, Check(lambda v: hidden)] = 1", "a: Annotated[int, Check(...)] = 1"),
        ("for a in 'hidden': pass", "a"),
        ("def a(b: 'Shop' = 'hidden', c=lambda: hidden): ...", "def a(b: 'Shop' = ..., c=...)"),
        ("async def a(\n  b,  # hidden\n) -> int:  # hidden\n  ...", "async def a(b) -> int"),
        ("class a(Base, table='hidden'): ...", "class a(Base, table=...)"),
    ],
)
def test_signatures_hold_no_string_value_comment_or_body(source, shown):
    assert symbols(f"from typing import *\n{source}\n")["a"].signature == shown


def test_a_type_parameter_may_have_a_default():
    facts = read(LANGUAGE, "shop.py", "class Shop[T = list[int], U = str](Base): ...")[1]
    assert (facts.problem, facts.definitions[1].type_parameters) == ("", ("T", "U"))
    assert [name for *_, name in facts.references] == ["Base"]


def test_kinds_flags_and_docs():
    found = symbols(
        "import abc, enum\n"
        "class Size(enum.Enum):\n"
        "    #: The least. Of all.\n"
        "    small = 1\n"
        "class Shop:\n"
        "    def __init__(self): self.name = self.__till = 1\n"
        "    @property\n"
        "    def name(self): ...\n"
        "    @abc.abstractmethod\n"
        "    def sell(self): ...\n"
    )
    assert {key: d.kind for key, d in found.items()} == {
        "Size": "enum",
        "Size.small": "constant",
        "Shop": "class",
        "Shop.__init__": "method",
        "Shop.__till": "field",
        "Shop.name": "property",
        "Shop.sell": "method",
    }
    assert found["Size.small"].doc == "The least."
    assert found["Shop.__till"].flags & f.PRIVATE
    assert found["Shop.sell"].flags & f.ABSTRACT

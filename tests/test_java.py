"""What users see of Java's definitions. Its uses are in scenarios/java."""

import pytest

from codemoor.core.languages import facts as f
from codemoor.core.languages.java.language import LANGUAGE
from codemoor.core.languages.reading import prelude_facts, read

SOURCE = """\
/* Licensed to anyone. */
package shop;

/** Keeps {@link Order} records. And more. */

@Table(name = "orders")
public abstract class Store<T> {
    private static final String KEY = "hunter2", OTHER = "swordfish";

    /** Finds <code>one</code>. */
    // Slow.
    @Get("/orders")
    public T find(@Param("order") long id, /* or null */
                  String... tags) throws Missing {
        return null;
    }

    abstract void close();

    @Test void checks() { Runnable task = new Runnable() { public void run() {} }; }

    enum State { OPEN("open") { void leave() {} } }

    @interface Named { String value() default "none"; }
}
"""


def definitions(source, path="Store.java"):
    found = read(LANGUAGE, path, source)[1].definitions
    return {d.key: d for d in found if d.kind not in f.HIDDEN_KINDS}


def test_signatures_have_no_annotation_comment_or_value():
    assert {key: (d.kind, d.signature) for key, d in definitions(SOURCE).items() if key} == {
        "Store": ("class", "public abstract class Store<T>"),
        "Store.KEY": ("constant", "private static final String KEY"),
        "Store.OTHER": ("constant", "private static final String OTHER"),
        "Store.find": ("method", "public T find(long id, String... tags) throws Missing"),
        "Store.close": ("method", "abstract void close()"),
        "Store.checks": ("method", "void checks()"),
        "Store.checks.anonymous": ("class", "new Runnable"),
        "Store.checks.anonymous.run": ("method", "public void run()"),
        "Store.State": ("enum", "enum State"),
        "Store.State.OPEN": ("constant", "OPEN"),
        "Store.State.OPEN#2": ("class", "OPEN"),
        "Store.State.OPEN.leave": ("method", "void leave()"),
        "Store.Named": ("interface", "@interface Named"),
        "Store.Named.value": ("method", "String value()"),
    }


def test_no_string_reaches_a_definition():
    shown = repr(read(LANGUAGE, "Store.java", SOURCE)[1].definitions)
    assert not [text for text in ("hunter2", "swordfish", "orders", "none") if text in shown]


def test_docs_are_plain_first_sentences():
    docs = {key: d.doc for key, d in definitions(SOURCE).items() if d.doc}
    first = "Keeps Order records."
    assert docs == {"": first, "Store": first, "Store.find": "Finds one."}
    package = definitions("/* Licence. */\n/** Sells things. */\npackage a;", "a/package-info.java")
    assert package[""].doc == "Sells things."


def test_a_span_covers_annotations():
    find = definitions(SOURCE)["Store.find"]
    assert SOURCE[find.span[0] :].startswith("@Get")
    assert SOURCE[find.body_start : find.span[1]].split() == ["{", "return", "null;", "}"]


@pytest.mark.parametrize(
    ("key", "flags"),
    [
        ("Store.KEY", f.PRIVATE | f.STATIC),
        ("Store.find", 0),
        ("Store.close", f.ABSTRACT),
        ("Store.checks", f.TEST),
        ("Store.checks.anonymous.run", f.TEST | f.LOCAL),
        ("Store.State.OPEN.leave", 0),
    ],
)
def test_flags(key, flags):
    assert definitions(SOURCE)[key].flags == flags | f.TYPED


@pytest.mark.parametrize(
    "typed", ["if (ready) {", "send(order.", 'log("open', "for (int i = 0; i <"]
)
def test_half_typed_code_keeps_the_symbols_around_it(typed):
    start = f"class A {{\n  int n;\n  void first() {{}}\n  void second() {{\n    {typed}\n"
    keys = ["", "A", "A.n", "A.first", "A.second"]
    assert list(definitions(start + "  }\n  void third() {}\n}\n")) == [*keys, "A.third"]
    broken_off = definitions(start)
    assert list(broken_off) == keys
    assert broken_off["A"].span[1] <= len(start)
    assert read(LANGUAGE, "A.java", start)[1].problem


def test_every_prefix_of_a_file_can_be_read():
    assert all("" in definitions(SOURCE[:end]) for end in range(len(SOURCE)))


def test_the_prelude_parses():
    assert not prelude_facts(LANGUAGE).problem

"""What Rust's definitions show, and broken code. Resolution is tested in scenarios/rust."""

from pathlib import Path

import pytest

from codemoor.core.languages import facts as f
from codemoor.core.languages.reading import prelude_facts, read
from codemoor.core.languages.rust.language import LANGUAGE

SOURCE = """\
//! A shop. It sells.

/// A cart. It rolls.
#[derive(Debug)]
pub struct Cart<T> {
    #[serde(rename = "secret")]
    /// What it holds.
    lines: Vec<T>,
}

pub const GREETING: &str = "secret";

pub trait Priced {
    fn price(&self) -> u8;
}

impl<T> Cart<T> {
    #[inline]
    pub fn new(
        size: usize,
    ) -> Self {
        todo!("secret")
    }
    fn r#type(&self) {}
}

#[cfg(all(test, unix))]
mod checks {
    fn fixture() {}
}

#[tokio::test]
async fn rolls() {}

#[cfg(not(test))]
fn real() {}

#[cfg(any(test, unix))]
fn shared() {}
"""


def symbols(source, path="src/lib.rs"):
    definitions = read(LANGUAGE, path, source)[1].definitions
    return {d.key: d for d in definitions if d.kind not in f.HIDDEN_KINDS}


def flagged(found, flag):
    return {key for key, definition in found.items() if definition.flags & flag}


def test_signatures_and_docs():
    found = symbols(SOURCE)
    assert {key: (d.kind, d.signature, d.doc) for key, d in list(found.items())[:8]} == {
        "": ("file", "", "A shop."),
        "Cart": ("struct", "pub struct Cart<T>", "A cart."),
        "Cart.lines": ("field", "lines: Vec<T>", "What it holds."),
        "GREETING": ("constant", "pub const GREETING: &str", ""),
        "Priced": ("trait", "pub trait Priced", ""),
        "Priced.price": ("method", "fn price(&self) -> u8", ""),
        "Cart.new": ("method", "pub fn new(size: usize) -> Self", ""),
        "Cart.type": ("method", "fn r#type(&self)", ""),
    }


def test_span_covers_attributes():
    start, end = symbols(SOURCE)["Cart.new"].span
    assert SOURCE[start:end].startswith("#[inline]")


def test_flags():
    found = symbols(SOURCE)
    assert flagged(found, f.TEST) == {"checks", "checks.fixture", "rolls"}
    assert flagged(found, f.ABSTRACT) == {"Priced.price"}
    assert "Cart.new" in flagged(found, f.STATIC) - flagged(found, f.PRIVATE)
    assert "Cart.type" in flagged(found, f.PRIVATE) - flagged(found, f.STATIC)
    assert "Priced.price" not in flagged(found, f.PRIVATE)


def test_modules_below_see_private_items():
    assert not flagged(symbols("mod below;\nfn hidden() {}"), f.PRIVATE)


def test_a_file_of_unit_tests():
    assert "fixture" in flagged(symbols("fn fixture() {}", "src/cart/tests.rs"), f.TEST)


def test_symbols_around_an_error():
    found = symbols("fn before() {}\nfn broken() { let x = a.; }\nfn after() {}")
    assert {"before", "broken", "after"} <= found.keys()


@pytest.mark.parametrize("name", ["macros", "modules", "traits", "values"])
def test_half_typed_code(name):
    text = (Path(__file__).parent / f"scenarios/rust/{name}.txt").read_text("utf-8")
    for end in range(0, len(text), 97):
        assert symbols(text[:end] + text[end + 5 :])[""].kind == "file"


def test_prelude_parses():
    assert not prelude_facts(LANGUAGE).problem

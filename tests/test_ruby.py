"""What Ruby's definitions show to users. Resolution is tested in scenarios/ruby."""

from pathlib import Path

import pytest

from codemoor.core.languages import facts as f
from codemoor.core.languages.reading import read
from codemoor.core.languages.ruby.language import LANGUAGE

SOURCE = """\
# frozen_string_literal: true

# Carts and their totals.

module Shop
  # Holds lines. It is never shared.
  class Billing::Cart < Base
    LIMIT = 3
    GREETING = "plain words"
    # Who pays.
    attr_accessor :owner

    # Sums the lines.
    # @return [Integer]
    def self.total(lines, round = 2,
                   unit: "plain words", # a currency
                   &block)
      @sum = "plain words"
    end

    def tax
      raise NotImplementedError
    end
    alias duty tax
  end
end
"""


def definitions(source):
    found = read(LANGUAGE, "cart.rb", source)[1].definitions
    return {d.key: d for d in found if d.kind not in f.HIDDEN_KINDS}


def test_kinds_signatures_and_docs():
    shown = {
        key.removeprefix("Shop.Billing."): (d.kind, d.signature, d.doc)
        for key, d in definitions(SOURCE).items()
    }
    assert shown == {
        "": ("file", "", "Carts and their totals."),
        "Shop": ("module", "module Shop", ""),
        "Cart": ("class", "class Billing::Cart < Base", "Holds lines."),
        "Cart.LIMIT": ("constant", "LIMIT = 3", ""),
        "Cart.GREETING": ("constant", "GREETING", ""),
        "Cart.owner": ("method", "owner", "Who pays."),
        "Cart.owner=": ("method", "owner=(value)", "Who pays."),
        "Cart.total": (
            "method",
            "def self.total(lines, round = 2, unit: …, &block)",
            "Sums the lines.",
        ),
        "Cart.@sum": ("field", "@sum", ""),
        "Cart.tax": ("method", "def tax", ""),
        "Cart.duty": ("method", "alias duty tax", ""),
    }


def test_places_and_flags():
    found = definitions(SOURCE)
    cart, total, tax = (found[f"Shop.Billing.Cart{rest}"] for rest in ("", ".total", ".tax"))
    assert (cart.name, cart.line, cart.col) == ("Cart", 7, 17)
    assert (total.first_line, total.last_line, total.flags) == (15, 19, f.STATIC | f.TYPED)
    assert SOURCE.encode()[total.body_start :].startswith(b"@sum")
    assert tax.flags == f.ABSTRACT


@pytest.mark.parametrize("broken", ["list.each { |a, | a. }", "call(key:, )", "if x then = 1 end"])
def test_a_broken_body_leaves_its_neighbours(broken):
    source = (
        f"class A\n  def before; end\n  def typed\n    {broken}\n  end\n  def after; end\nend\n"
    )
    assert {"A.before", "A.typed", "A.after"} <= definitions(source).keys()


def test_every_cut_of_a_file_is_read():
    scenarios = Path(__file__).parent / "scenarios" / "ruby"
    for name in ("rails.txt", "narrowing.txt"):
        text = (scenarios / name).read_text("utf-8")
        for end in range(0, len(text), 53):
            assert "" in definitions(text[:end] + text[end + 7 :])
            assert "" in definitions(text[:end])

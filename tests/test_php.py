"""What is shown of PHP's definitions, and what broken code leaves of them."""

from pathlib import Path

import pytest
from repos import files_of, write

from codemoor.core.languages import facts as f
from codemoor.core.languages.reading import read
from codemoor.core.languages.registry import language_named

SOURCE = """\
<?php
/** The shop's cart. */

namespace Shop;

const GREETING = 'hidden text';
define('Shop\\\\LIMIT', 3);

/**
 * Holds items. Until they are paid.
 *
 * @property int $size
 * @method static Cart open($user = null)
 */
#[Entity('hidden text')]
abstract class Cart extends Base implements \\Countable
{
    final public const MOST = 10, NAME = 'hidden text';
    /** The lines. */
    private static ?array $items = ['hidden text' => 1, 'hidden' => null];

    public function __construct(
        #[Inject('hidden text')] private readonly Clock $clock, // hidden text
        string $label = 'hidden text',
        int $most = self::MOST,
    ) {
        $this->opened = $label;
    }

    #[Pure]
    /** Lists them. */
    public function items() { return $this->items['hidden']; }

    abstract protected function total(): int;
}

enum Size: string { case Small = 'hidden text'; }

class CartTest extends \\PHPUnit\\Framework\\TestCase { function testEmpty() {} }
"""


def definitions(text):
    return {d.key: d for d in read(language_named("php"), "a.php", text)[1].definitions}


def test_kinds_and_signatures():
    assert {key: (d.kind, d.signature) for key, d in definitions(SOURCE).items()} == {
        "": ("file", ""),
        "GREETING": ("constant", "const GREETING"),
        "LIMIT": ("constant", "const LIMIT"),
        "Cart": ("class", "abstract class Cart extends Base implements \\Countable"),
        "Cart.size": ("property", "@property $size"),
        "Cart.open": ("method", "@method open($user)"),
        "Cart.MOST": ("constant", "final public const MOST = 10"),
        "Cart.NAME": ("constant", "final public const NAME"),
        "Cart.$items": ("field", "private static ?array $items"),
        "Cart.__construct": (
            "method",
            "public function __construct("
            "private readonly Clock $clock, string $label = …, int $most = self::MOST)",
        ),
        "Cart.clock": ("field", "private readonly Clock $clock"),
        "Cart.opened": ("field", "$opened"),
        "Cart.items": ("method", "public function items()"),
        "Cart.total": ("method", "abstract protected function total(): int"),
        "Size": ("enum", "enum Size"),
        "Size.Small": ("constant", "case Small"),
        "CartTest": ("class", "class CartTest extends \\PHPUnit\\Framework\\TestCase"),
        "CartTest.testEmpty": ("method", "function testEmpty()"),
    }


def test_docs():
    assert {key: d.doc for key, d in definitions(SOURCE).items() if d.doc} == {
        "": "The shop's cart.",
        "Cart": "Holds items.",
        "Cart.$items": "The lines.",
        "Cart.items": "Lists them.",
    }


def test_flags():
    found = definitions(SOURCE)
    assert found["Cart.$items"].flags == f.PRIVATE | f.STATIC
    assert found["Cart.clock"].flags == f.PRIVATE | f.TYPED
    assert found["Cart.total"].flags == f.ABSTRACT | f.TYPED
    assert found["CartTest.testEmpty"].flags == f.TEST


def test_places():
    found, lines = definitions(SOURCE), SOURCE.split("\n")
    for key, d in found.items():
        assert not key or lines[d.line - 1][d.col :].startswith(d.name), key
    assert SOURCE[slice(*found["Cart"].span)].startswith("#[Entity")
    assert SOURCE[found["Cart.items"].body_start :].startswith("{ return")


def test_no_string_is_kept():
    assert "hidden" not in repr(definitions(SOURCE))


def test_symbols_around_an_error():
    text = "<?php class A { function a() { $this-> } function b() {} } function c() {}"
    assert {"A", "A.a", "A.b", "c"} <= definitions(text).keys()


@pytest.mark.parametrize("scenario", ["classes", "docblocks"])
def test_half_typed_code(scenario):
    whole = (Path(__file__).parent / "scenarios" / "php" / f"{scenario}.txt").read_text("utf-8")
    for text in files_of(whole).values():
        for end in range(0, len(text), 17):
            assert "" in definitions(text[:end] + text[end + 5 :])
            assert "" in definitions(text[:end])


def test_a_new_implementation_of_an_outside_interface_gets_its_callers(opened, root):
    workspace = opened("=== a.php\n<?php function f(Lib\\Logger $log) { $log->info(); }\n")
    assert [row["status"] for row in workspace.export_calls()] == ["external"]
    write(root, "=== b.php\n<?php class Log implements Lib\\Logger { function info() {} }\n")
    assert [row["status"] for row in workspace.export_calls()] == ["possible"]

"""PHP, as the rest of Codemoor sees it."""

from codemoor.core.languages.language import Language
from codemoor.core.languages.php.tokens import TOKENS
from codemoor.core.languages.walker import Walker

LANGUAGE = Language(
    name="php",
    extract=lambda parsed: Walker(parsed).run(),
    tokens=TOKENS,
    grammar_for=lambda path: "php",
)

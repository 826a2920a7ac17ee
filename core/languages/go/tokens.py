"""What this language's formatters may change."""

from codemoor.core.languages.tokens import TokenRules

TOKENS = TokenRules()

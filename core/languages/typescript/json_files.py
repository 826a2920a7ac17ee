"""Config files in JSON, whose content may have any shape."""

import json
import re
from typing import Any

from codemoor.core.languages.language import Files

_NOT_JSON = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])')


def read_json(files: Files, path: str) -> dict[str, Any]:
    """With comments and trailing commas. A file that cannot be read says nothing."""

    def read() -> dict[str, Any]:
        text = files.config_text(path) or "{}"
        for pattern in (_NOT_JSON, _TRAILING_COMMA):
            text = pattern.sub(lambda found: found[1] or "", text)
        try:
            return table(json.loads(text))
        except ValueError:
            return {}

    return files.cached(("json", path), read)


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]

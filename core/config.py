"""The repository's settings, `.codemoor/config.toml`. They only exclude files and set limits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from codemoor.core.errors import Refusal

CONFIG_PATH = ".codemoor/config.toml"


class Config(NamedTuple):
    exclude: tuple[str, ...] = ()  # in the syntax of .gitignore
    max_file_kb: int = 2048


def read_toml(path: Path, shown: str, known: Sequence[str]) -> dict[str, Any]:
    """Nothing, if there is no such file."""
    if not path.is_file():
        return {}
    import tomllib

    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal(f"{shown} is not UTF-8; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, OSError) as error:
        raise Refusal(f"{shown} cannot be read as TOML: {error}") from None
    if unknown := sorted(settings.keys() - set(known)):
        raise Refusal(f"{shown} has no setting {unknown[0]!r}; its settings are {', '.join(known)}")
    return settings


def read_config(root: Path) -> Config:
    exclude, limit = Config(**read_toml(root / CONFIG_PATH, CONFIG_PATH, Config._fields))
    if not isinstance(exclude, (list, tuple)) or not all(isinstance(p, str) for p in exclude):
        raise Refusal(f'{CONFIG_PATH}: exclude must be a list of patterns, such as ["vendor/"]')
    if type(limit) is not int or limit <= 0:
        raise Refusal(f"{CONFIG_PATH}: max_file_kb must be a whole number above 0")
    return Config(tuple(exclude), limit)

"""Which builds take a file in, by its name and its build constraint."""

import re
from functools import lru_cache

# The first is the default, with no custom tags. In the others, those may be anything.
_BUILDS = [
    frozenset(platform.split("/"))
    for platform in """linux/amd64/unix linux/amd64/unix linux/386/unix linux/arm/unix
    linux/arm64/unix linux/loong64/unix linux/mips/unix linux/mipsle/unix linux/mips64/unix
    linux/mips64le/unix linux/ppc64/unix linux/ppc64le/unix linux/riscv64/unix linux/s390x/unix
    android/linux/arm64/unix darwin/amd64/unix darwin/arm64/unix ios/darwin/arm64/unix
    windows/386 windows/amd64 windows/arm64 freebsd/amd64/unix freebsd/arm64/unix
    netbsd/amd64/unix openbsd/amd64/unix dragonfly/amd64/unix solaris/amd64/unix
    illumos/solaris/amd64/unix aix/ppc64/unix zos/s390x plan9/amd64 js/wasm
    wasip1/wasm""".split()  # noqa: SIM905
]
_PLATFORM_TAGS = frozenset().union(*_BUILDS)
_CONSTRAINT = re.compile(r"^//go:build (.*)", re.M)
_OLD_CONSTRAINT = re.compile(r"^// ?\+build (.*)", re.M)
_TOKEN = re.compile(r"[\w.]+|&&|\|\||[!()]")
_NO, _MAYBE, _YES = 0, 1, 2


def constraint_of(name: str, header: str) -> str:
    """In the form of `//go:build`. `header` is the text before the package clause."""
    terms = _CONSTRAINT.findall(header)[:1] or [
        "||".join(line.split()).replace(",", "&&") for line in _OLD_CONSTRAINT.findall(header)
    ]
    for tag in reversed(name.partition(".")[0].removesuffix("_test").split("_")[1:][-2:]):
        if tag not in _PLATFORM_TAGS or tag == "unix":
            break
        terms.append(tag)
    return "&&".join(f"({term})" for term in terms)


@lru_cache(maxsize=256)
def builds_with(constraint: str) -> int:
    """One bit for each build, or none where there is no constraint."""
    tokens = _TOKEN.findall(constraint)[::-1]
    if not tokens:
        return 0
    bits = sum(1 << build for build in range(len(_BUILDS)) if _either(tokens[:], build))
    # Of a platform that is not listed, all that is known is that it is not the default.
    return bits or (1 << len(_BUILDS)) - 2


def _either(tokens: list[str], build: int) -> int:
    """These three take their tokens from the end of the list."""
    value = _both(tokens, build)
    while tokens and tokens.pop() == "||":  # else it was the closing parenthesis
        value = max(value, _both(tokens, build))
    return value


def _both(tokens: list[str], build: int) -> int:
    value = _term(tokens, build)
    while tokens[-1:] == ["&&"]:
        tokens.pop()
        value = min(value, _term(tokens, build))
    return value


def _term(tokens: list[str], build: int) -> int:
    tag = tokens.pop() if tokens else ""
    if tag == "!":
        return _YES - _term(tokens, build)
    if tag == "(":
        return _either(tokens, build)
    if tag in _PLATFORM_TAGS:
        return _YES if tag in _BUILDS[build] else _NO
    if build:
        return _MAYBE
    return _YES if tag == "gc" or tag.startswith("go1.") else _NO

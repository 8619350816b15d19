"""Which values are secrets: by the name of their parameter or variable, or as the notebook says."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

MASK = "[masked]"

_SHORTEST_VARIABLE = 6  # Below this it is a switch, such as USE_TOKEN=true.
_SHORTEST_KEY = 8

_ALWAYS = {"password", "passwd", "passphrase", "secret", "apikey", "credential", "credentials"}
_ABOUT_ONE = {"file", "path", "dir", "folder", "name", "id", "url", "env", "length", "type", "policy"}
_KEY_KINDS = {"api", "access", "private", "license", "licence", "signing", "encryption", "auth", "account"}
_PLAIN_KEYS = {"answer", "sort", "primary", "foreign", "join", "group", "index", "cache", "public", "id"}
_PLAIN_TOKENS = {"pad", "eos", "bos", "unk", "mask", "sep", "cls", "stop", "start", "end", "special", "per"}

_PLAIN_WORDS = re.compile(r"[a-z_]{1,24}")
_IN_URL = re.compile(r"(?<=://)[^/\s:@]*:([^/\s@]+)@")
_SAID = re.compile(
    r"^[ \t]*(\w*).*#[ \t]*(not[ \t]+)?secret(?::([\w ,\t]+))?[ \t]*$", re.MULTILINE | re.IGNORECASE
)


def said_in(code: str) -> dict[str, bool]:
    """From comments: `# secret` or `# not secret` after a parameter, and `# secret: NAME, NAME` anywhere."""
    if "secret" not in code.lower():
        return {}
    return {
        name: not negated
        for assigned, negated, names in _SAID.findall(code)
        for name in re.findall(r"\w+", names or assigned)
    }


def secret_values(
    parameters: Mapping[str, Any], environment: Mapping[str, str | None], said: Mapping[str, bool]
) -> set[str]:
    found = set(_in_parameters(parameters, "", said))
    for name, value in environment.items():
        if value and (said.get(name) or len(value) >= _SHORTEST_VARIABLE):
            found.update(_in_text(name, value, said, is_variable=True))
    return found - {MASK}


def unread_secrets(environment: Mapping[str, str], said: Mapping[str, bool]) -> set[str]:
    """Of variables that the code never read. Masking a password such as `postgres` would only garble results."""
    return secret_values(
        {},
        {
            name: each
            for name, each in environment.items()
            if name in said or len(each) > 12 or not _PLAIN_WORDS.fullmatch(each)
        },
        said,
    )


def masked(value: Any, name: str = "") -> Any:
    """A parameter's value, with `MASK` in the place of each secret that its name or its keys point to."""
    if isinstance(value, Mapping):
        return {key: masked(each, str(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [masked(each, name) for each in value]
    for secret in _in_parameters(value, name, {}):
        value = str(value).replace(secret, MASK)
    return value


def _in_parameters(value: Any, name: str, said: Mapping[str, bool]) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _in_parameters(each, name if said.get(name) else str(key), said)
    elif isinstance(value, list):
        for each in value:
            yield from _in_parameters(each, name, said)
    elif isinstance(value, str) and value.strip():
        yield from _in_text(name, value, said, is_variable=False)
    elif type(value) is int and said.get(
        name, len(str(value)) > 3 and _is_named_as_one(name, str(value), False)
    ):
        yield str(value)


def _in_text(name: str, value: str, said: Mapping[str, bool], is_variable: bool) -> list[str]:
    if name in said:
        return [value] if said[name] else []
    return [value] if _is_named_as_one(name, value, is_variable) else _IN_URL.findall(value)


def _is_named_as_one(name: str, value: str, is_variable: bool) -> bool:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) or [""]
    *before, last = words
    if last in _ABOUT_ONE or _is_path(value):
        return False
    if _ALWAYS & set(words) or last.endswith(("password", "apikey")) or (before and last in ("pwd", "pass")):
        return True
    if last == "token":
        return not _PLAIN_TOKENS & set(before)
    if last != "key" or _PLAIN_KEYS & set(before):
        return False
    # `openai_key` is a secret and `metric_key` names a column: only the value can tell.
    looks_drawn = " " not in value and len(re.findall(r"\d+", value)) >= 2
    return bool(_KEY_KINDS & set(before)) or (
        len(value) >= _SHORTEST_KEY and (looks_drawn or (is_variable and not _PLAIN_WORDS.fullmatch(value)))
    )


def _is_path(value: str) -> bool:
    try:
        return ("/" in value or "\\" in value or "." in value) and Path(value).expanduser().exists()
    except (OSError, ValueError, RuntimeError):
        return False

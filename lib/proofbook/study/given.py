"""Parameter values as people give them: on a command line, or in YAML.

What `1.10` means depends on who asks. An annotated parameter reads the text, and any other takes
the value that papermill would pass. So an unquoted word keeps both until its parameter is known.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from proofbook.base.errors import InputError
from proofbook.base.files import MAX_YAML_BYTES, field_name, parse_yaml, read_text

Pairs = Sequence[tuple[str, str]]

_AS_YAML = "!yaml"


class Word(str):
    """Unquoted text, with the number or truth value that it could also be."""

    value: Any

    @classmethod
    def of(cls, text: str, value: Any) -> Self:
        word = cls(text)
        word.value = value
        return word


@dataclass(frozen=True)
class Exact:
    """A value that is checked and not converted where it can stand: 700 for a `float` does not become 700.0."""

    given: Any


def as_text(given: Any) -> Any:
    return _unwrapped(given, as_words=False)


def as_value(given: Any) -> Any:
    return _unwrapped(given, as_words=True)


def _unwrapped(given: Any, as_words: bool) -> Any:
    given = given.tolist() if hasattr(given, "tolist") else given  # numpy's numbers and arrays
    if isinstance(given, Word):
        return given.value if as_words else str(given)
    if isinstance(given, dict):
        return {_unwrapped(key, as_words): _unwrapped(each, as_words) for key, each in given.items()}
    if isinstance(given, list | tuple):
        return [_unwrapped(each, as_words) for each in given]
    return given if isinstance(given, int | float | None) else str(given)


def packed(values: Mapping[str, Any]) -> dict[str, Any]:
    """For JSON, which has no infinity and only text for keys. What it would change is kept as YAML."""
    import yaml

    def is_kept(value: Any) -> bool:
        return bool(json.loads(json.dumps(value), parse_constant=str) == value)

    return {
        name: each if is_kept(each) else {_AS_YAML: yaml.safe_dump(each)} for name, each in values.items()
    }


def unpacked(values: Mapping[str, Any]) -> dict[str, Any]:
    import yaml

    return {
        name: yaml.safe_load(each[_AS_YAML]) if isinstance(each, dict) and list(each) == [_AS_YAML] else each
        for name, each in values.items()
    }


def typed_word(text: str) -> Word:
    """As `papermill -p` reads it."""
    for number in (int, float):
        with suppress(ValueError):
            return Word.of(text, number(text))
    return Word.of(text, {"True": True, "False": False, "None": None}.get(text, text))


def yaml_words(text: str, source: str | Path) -> Any:
    import yaml

    parse_yaml(text, source)  # For its limits and messages.
    return yaml.load(text, _word_loader())


def read_yaml_words(path: Path) -> Any:
    return yaml_words(read_text(path, MAX_YAML_BYTES), path)


@cache
def _word_loader() -> Any:
    import yaml

    class WordLoader(yaml.CSafeLoader):
        pass

    def word(loader: Any, node: Any) -> Any:
        with suppress(ValueError):
            return Word.of(node.value, yaml.SafeLoader.yaml_constructors[node.tag](loader, node))
        return node.value

    for tag in ("int", "float", "bool"):
        WordLoader.add_constructor(f"tag:yaml.org,2002:{tag}", word)
    for tag in ("timestamp", "value"):
        WordLoader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: node.value)
    return WordLoader


def given_in(
    files: Path | Sequence[Path] | None, pairs: Pairs, raw: Pairs = (), yaml_texts: Sequence[str] = ()
) -> dict[str, Any]:
    """In papermill's order: `-f` files, then `-y` texts, then `-p` and `-r` pairs, the later overriding."""
    typed = [*((name, typed_word(text)) for name, text in pairs), *raw]
    names = [name for name, _ in typed]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"parameter {twice[0]!r} is given twice; keep one")
    layers = [
        (str(file), read_yaml_words(file)) for file in ([files] if isinstance(files, Path) else files or [])
    ]
    layers += [("-y", yaml_words(text, "-y")) for text in yaml_texts]
    given: dict[str, Any] = {}
    for source, layer in [*layers, ("-p", dict(typed))]:
        if not isinstance(layer or {}, dict):
            raise InputError(f"{source}: expected lines of `name: value`")
        later = {field_name(str(name)) for name in layer or {}}
        given = {name: value for name, value in given.items() if field_name(name) not in later}
        given |= {
            str(name): Exact(value) if source == "-y" else value for name, value in (layer or {}).items()
        }
    return given

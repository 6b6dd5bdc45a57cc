"""The command that repeats a call."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from plaquecp.api.options import items

_WITHOUT_EFFECT = ("jobs", "scheduler")
_DEFAULTS = {"protocol": "default", "outline": "auto"}
_FILES = ("labels", "sheet", "masks", "stable", "settings")
_REPEATED = ("set", "merge", "compare")


def command_line(name: str, sources: Iterable[Any], options: Mapping[str, Any]) -> str:
    """Files go by their names, since a folder's path can name a person.

    >>> command_line("evaluate", ["data/all cases.csv"], {"set": {"k": 7}, "pooled": True})
    'plaquecp evaluate "all cases.csv" --set k=7 --pooled'
    """
    files = (_quoted(_file(source, "table")) for source in sources)
    return " ".join(["plaquecp", name, *files, arguments(options)]).rstrip()


def arguments(options: Mapping[str, Any]) -> str:
    words = []
    for option, value in options.items():
        flag = "--" + option.replace("_", "-")
        if value is None or value is False or option in _WITHOUT_EFFECT:
            continue
        if value is True:
            words.append(flag)
        elif option in _FILES:
            words += [flag, _file(value, option)]
        elif option not in _DEFAULTS or value != _DEFAULTS[option]:
            words += [word for text in _values(option, value) for word in (flag, text)]
    return " ".join(map(_quoted, words))


def _file(source: Any, role: str) -> str:
    """A DataFrame stands as the file that it would be saved to."""
    if not isinstance(source, str | os.PathLike):
        return f"{role.upper()}.csv"
    return Path(os.path.abspath(source)).name


def _values(option: str, value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = [f"{name}={_text(each, option)}" for name, each in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [_text(value, option)]
    texts = [_text(each, option) for each in value]
    return texts if option in _REPEATED or not texts else [",".join(texts)]


def _text(value: Any, option: str) -> str:
    value = value.item() if hasattr(value, "item") and not isinstance(value, Iterable) else value
    if option == "set" and not isinstance(value, str):
        return json.dumps(value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else ",".join(items(value))


def _quoted(word: str) -> str:
    """In double quotes where they will do, since Windows knows no others."""
    if re.fullmatch(r"[\w.,=+:/-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'

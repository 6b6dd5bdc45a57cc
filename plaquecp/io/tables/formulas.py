"""Keeping text in a CSV file from running as a spreadsheet formula, in a way that can be undone."""

import re

# A signed number such as the label -1 is harmless, and other programs must read it as it is.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)'*(\s*[=+\-@]|[\t\r])")


def disarm(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text

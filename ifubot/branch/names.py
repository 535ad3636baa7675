"""The name of an IFU branch."""

import re

IFU_NAME = re.compile(r"(?P<target>\S+)_IFU_\d{4}-?\d\d-?\d\d\S*")


def target_of(name: str) -> str:
    """The branch that an IFU of this name is for; empty for any other name."""
    return named["target"] if (named := IFU_NAME.fullmatch(name)) else ""

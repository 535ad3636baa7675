"""The HTML view."""

from ifubot.model import MergeResult
from ifubot.report import outline


def as_html(result: MergeResult) -> str:
    return f"<!doctype html><title>ifubot</title><h1>{outline.verdict(result)}</h1>"

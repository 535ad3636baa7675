"""Git as values. The only package that imports GitPython."""

from ifubot.git.process import Git
from ifubot.git.repository import BOT, Repository

__all__ = ["BOT", "Git", "Repository"]

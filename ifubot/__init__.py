"""Integrate from upstream: merge a project into its fork and say what needs a person."""

__version__ = "0.2.0"

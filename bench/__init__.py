"""Whole processes, timed beside the workflow that ifubot replaces. Run `python -m bench --help`."""

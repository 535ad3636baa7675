"""Checks: what a merged file or tree has wrong that neither parent had."""

"""Audits: what an IFU means for the fork, beyond its conflicts."""

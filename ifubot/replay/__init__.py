"""Redo the past merges of a fork under a policy, and compare the result with what people committed."""

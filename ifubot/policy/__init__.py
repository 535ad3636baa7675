"""Policy files: their schema, loading and matching."""

from ifubot.policy.loading import POLICY_PATH, load_policy
from ifubot.policy.matching import Policy

__all__ = ["POLICY_PATH", "Policy", "load_policy"]

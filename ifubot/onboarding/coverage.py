"""Find the entries of a policy that can have no effect on a tree."""

from collections.abc import Collection, Iterator, Sequence

from ifubot.onboarding.verdict import Verdict
from ifubot.policy import Policy, load_policy
from ifubot.policy.loading import shipped_policies
from ifubot.policy.matching import compile_globs


def examine(policy: Policy, paths: Collection[str]) -> Iterator[Verdict]:
    """Shipped entries are left out: they serve many layouts."""
    shipped = [load_policy(name).settings for name in shipped_policies()]
    settings, found = policy.settings, []
    earlier: list[tuple[str, ...]] = []
    for rule in settings.rules:
        if not any(rule in other.rules for other in shipped):
            found += _unmatched(f"Rule '{rule.id}'", rule.paths, paths)
            matched = list(filter(compile_globs(rule.paths), paths))
            if matched and all(policy.kept(path) or any(compile_globs(e)(path) for e in earlier) for path in matched):
                cause = "its paths are kept, or an earlier rule takes them"
                found.append(Verdict("rules", "fix", f"Rule '{rule.id}' never applies: {cause}. Move or drop it."))
        if not rule.kinds and rule.hunk is None:
            earlier.append(rule.paths)
    for keep in settings.keep:
        if keep.paths and not any(keep in other.keep for other in shipped):
            found += _unmatched(f"`keep` of {', '.join(keep.paths)}", keep.paths, paths)
    for group in settings.coupled:
        if not any(group in other.coupled for other in shipped):
            missing = (path for path in group if path not in paths)
            found += [Verdict("rules", "fix", f"The coupled pin {path} is no file. Correct it.") for path in missing]
    yield from found or [Verdict("rules", "ok", "Each of the policy's own rules and kept paths matches a file.")]


def _unmatched(what: str, globs: Sequence[str], paths: Collection[str]) -> list[Verdict]:
    if not any(map(compile_globs(tuple(globs)), paths)):
        return [Verdict("rules", "fix", f"{what} matches no file of the fork. Correct its paths, or remove it.")]
    idle = (glob for glob in globs if not glob.startswith("!") and not any(map(compile_globs((glob,)), paths)))
    return [Verdict("rules", "note", f"{what}: the pattern {glob} matches no file of the fork.") for glob in idle]

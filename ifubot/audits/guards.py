"""Version guards in a merge. Without a floor there is nothing to judge them by, and nothing is loaded."""

from ifubot.review import Merged, Remarks
from ifubot.unchecked import or_unchecked


def review(merged: Merged) -> Remarks:
    rocm = merged.plan.policy.settings.rocm
    if not (rocm.floor or rocm.hip_floor):
        return ()
    from ifubot.audits.guard_changes import compare

    return or_unchecked("version guards", compare(merged))

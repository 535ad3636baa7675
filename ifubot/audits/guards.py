from ifubot.review import Merged, Remarks


def review(merged: Merged) -> Remarks:
    return ()

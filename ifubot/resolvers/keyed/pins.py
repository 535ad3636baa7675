from ifubot.conflicts.case import Case
from ifubot.model import Parts


def merge(case: Case) -> Parts | None:
    return None

"""The day that `--date` names, and upstream's commit on that day."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time

from ifubot.errors import InputError
from ifubot.git import Repository

_MONTHS = "january february march april may june july august september october november december"
_REMEDY = "Write it as YYYY-MM-DD."


def today() -> date:
    return datetime.now(UTC).date()


def parse_date(text: str) -> date:
    """Any spelling that has one reading."""
    readings = _readings(text)
    days = set()
    for reading in readings:
        with suppress(ValueError):
            days.add(date(*reading))
    if not days:
        cause = "is no day of the calendar" if readings else "is ambiguous or not a date"
        raise InputError(f"--date '{text}' {cause}. {_REMEDY}")
    if len(days) > 1:
        raise InputError(f"--date '{text}' is ambiguous: {' or '.join(map(str, sorted(days)))}. {_REMEDY}")
    if (day := days.pop()) > today():
        raise InputError(f"--date {day} is in the future: it is {today()} in UTC. Leave it out to take upstream's tip.")
    return day


def _readings(text: str) -> list[tuple[int, int, int]]:
    """Each (year, month, day) that the text could mean. A year has four digits."""
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", unicodedata.normalize("NFKC", text).lower())
    words = re.findall(r"[0-9]+|[^\W\d_]+", plain)
    if len(words) == 1 and re.fullmatch(r"[0-9]{8}", words[0]):
        words = [words[0][:4], words[0][4:6], words[0][6:]]
    years = [int(word) for word in words if re.fullmatch(r"[0-9]{4}", word)]
    small = [int(word) for word in words if re.fullmatch(r"[0-9]{1,2}", word)]
    months = [n for n, name in enumerate(_MONTHS.split(), 1) for w in words if len(w) > 2 and name.startswith(w)]
    if len(words) != 3 or len(years) != 1 or len(small) + len(months) != 2 or not small:
        return []
    if months:
        return [(years[0], months[0], small[0])]
    if len(words[0]) == 4:
        return [(years[0], small[0], small[1])]
    return [(years[0], small[0], small[1]), (years[0], small[1], small[0])] if len(words[2]) == 4 else []


def commit_on(repo: Repository, tip: str, day: date) -> str:
    """The newest commit on the first-parent line that was committed by the end of the day in UTC."""
    end = int(datetime.combine(day, time(23, 59, 59), UTC).timestamp())
    if found := repo.git.text("rev-list", "--first-parent", "-1", f"--min-age={max(end, 0)}", tip):
        return found
    first = repo.log("--first-parent", "--max-parents=0", tip)[0].committer.time
    raise InputError(
        f"--date {day} is before upstream's first commit, of {datetime.fromtimestamp(first, UTC).date()}. "
        "Give a later date."
    )

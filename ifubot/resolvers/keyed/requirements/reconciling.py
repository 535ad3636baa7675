"""Find the lines that give one package what both sides ask for, in every environment."""

import os
import re
from collections.abc import Sequence

from msgspec import Struct

from ifubot.formats.demands import Demand, Environment, demand, environments, lowest, marker, same, satisfiable
from ifubot.formats.requirements import Line
from ifubot.model import Side
from ifubot.resolvers.keyed.requirements.writing import codes, cover, dressed
from ifubot.resolvers.keyed.verdicts import changed
from ifubot.text.diff import squeeze


class Agreement(Struct, frozen=True):
    text: bytes
    reason: str
    side: Side | None  # whose lines these are, if either's


class Disagreement(Struct, frozen=True):
    note: str
    likelier: Side


def reconcile(name: str, base: list[Line], fork: list[Line], upstream: list[Line]) -> Agreement | Disagreement:
    places = environments([*base, *fork, *upstream])
    if places is None:
        return Disagreement(f"The markers of {name} are too many, or too odd, to compare.", "upstream")
    wanted: list[Demand | None] = []
    contested, fork_fits, upstream_fits = False, True, True
    for place in places:
        old, own, new = (demand(side, place) for side in (base, fork, upstream))
        if same(old, own):
            want = new
        elif same(old, new) or same(own, new):
            want = own
        elif want := _intersection(old, own, new):
            contested = True
        else:
            return _disagreement(name, own, new, _where(place, [*fork, *upstream]))
        wanted.append(want)
        fork_fits, upstream_fits = fork_fits and same(own, want), upstream_fits and same(new, want)

    def agree(lines: list[Line], side: Side | None, reason: str, if_contested: str = "") -> Agreement:
        return Agreement(dressed(lines, base, fork, upstream), (contested and if_contested) or reason, side)

    if fork_fits and upstream_fits:
        alike = f"Both sides ask the same of {name}."
        return agree(upstream, "upstream", alike) if codes(fork) == codes(base) else agree(fork, "fork", alike)
    forks, upstreams = _shown(fork), _shown(upstream)
    if fork_fits:
        satisfies = f"The fork's {forks} satisfies upstream's {upstreams} in every environment."
        return agree(fork, "fork", f"Only the fork changed what is asked of {name}.", satisfies)
    if upstream_fits:
        satisfies = f"Upstream's {upstreams} satisfies the fork's {forks} in every environment."
        return agree(upstream, "upstream", f"Only upstream changed what is asked of {name}.", satisfies)
    if lines := cover([*fork, *upstream], places, wanted):
        allowed = f"This is what the fork's {forks} and upstream's {upstreams} both allow."
        return agree(lines, None, f"The sides changed {name} for different environments.", allowed)
    return Disagreement(f"The sides split {name} by markers that do not line up.", "upstream")


def _shown(lines: Sequence[Line]) -> str:
    """Without markers and options."""
    return " or ".join(dict.fromkeys(os.fsdecode(squeeze(re.split(rb";|\s--", code)[0])) for code in codes(lines)))


def _where(place: Environment, lines: Sequence[Line]) -> str:
    markers = " ".join(str(marker(line)) for line in lines)
    named = ", ".join(f"{key} {value}" for key, value in place.items() if key in markers)
    return f" with {named}" if named else ""


def _intersection(base: Demand | None, fork: Demand | None, upstream: Demand | None) -> Demand | None:
    if not (fork and upstream):
        return None
    versions = fork.versions & upstream.versions
    if base and base.versions in (fork.versions, upstream.versions):  # that side changed only extras
        versions = changed(base.versions, fork.versions, upstream.versions)
    if fork.source != upstream.source or not satisfiable(versions):  # a link or a hash stands for one version
        return None
    extras = (fork.extras & upstream.extras) | ((fork.extras | upstream.extras) - (base.extras if base else set()))
    return Demand(versions, extras, fork.source)


def _disagreement(name: str, fork: Demand | None, upstream: Demand | None, where: str) -> Disagreement:
    if not fork:
        return Disagreement(f"The fork dropped {name}{where} and upstream changed it.", "fork")
    if not upstream:
        return Disagreement(f"Upstream dropped {name}{where} and the fork changed it.", "upstream")
    if fork.source != upstream.source:
        return Disagreement(f"The sides take {name} from different links or with different options{where}.", "fork")
    note = (
        f"No version satisfies both the fork's {name}{fork.versions} and upstream's {name}{upstream.versions}{where}."
    )
    pinned = any(clause.operator == "==" for clause in upstream.versions)
    # Of two pins the newer is likelier; a range is a limit that upstream's code needs.
    return Disagreement(note, "fork" if pinned and lowest(fork.versions) > lowest(upstream.versions) else "upstream")

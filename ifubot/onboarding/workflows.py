"""Whether a fork's workflows run ifubot, and run it safely."""

import re
from collections.abc import Iterator, Mapping

from ifubot.onboarding.install import PLACEHOLDER, WORKFLOWS
from ifubot.onboarding.verdict import Verdict
from ifubot.policy import Policy

_ACTION = re.compile(r"^[^#\n]*\buses:\s*[\"']?([\w.-]+/[\w.-]*ifubot[\w./-]*@([^\s\"']+))", re.MULTILINE)


def examine(files: Mapping[str, bytes], policy: Policy) -> Iterator[Verdict]:
    texts = {name: content.decode(errors="replace") for name, content in sorted(files.items())}
    own = [name for name, text in texts.items() if "ifubot" in text]
    loose = {
        name: use[1]
        for name in own
        for use in _ACTION.finditer(texts[name])
        if not re.fullmatch(r"[0-9a-f]{40}", use[2])
    }
    for name, reference in loose.items():
        cause = "the placeholder" if reference == PLACEHOLDER else "the unpinned"
        remedy = "Write OWNER/NAME@SHA, with a full commit id."
        yield Verdict("workflows", "fix", f"{name} uses {cause} {reference}. {remedy}")
    if not own:
        yield Verdict("workflows", "note", "No workflow runs ifubot. `ifubot init` writes them.")
    elif not loose:
        yield Verdict("workflows", "ok", f"{', '.join(own)} run ifubot.")
    for name, text in texts.items():
        if own and name not in own and "_IFU_" in text:
            yield Verdict("workflows", "note", f"{name} handles IFU branches too. Delete it if ifubot replaces it.")
    if not policy.kept(f"{WORKFLOWS}/any.yml"):
        remedy = "Set `keep_workflows: true`."
        yield Verdict("workflows", "note", f"Upstream's workflows will run with the fork's secrets. {remedy}")

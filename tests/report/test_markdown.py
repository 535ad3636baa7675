import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ifubot.report.inert import code, code_block, inert, prose
from ifubot.report.markdown import as_markdown
from ifubot.text.safety import ZERO_WIDTH_SPACE
from tests.report.results import HOSTILE, large, result, saying, typical

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#@&!-+=:$ \n1.a", "```", "&lt;", "1. ", "http://", "<b>", "---"]
TRICKY = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(GITHUB.render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_comment(self, text):
        self.tags.append("comment")

    def handle_data(self, text):
        self.text += text


@given(TRICKY.filter(str.strip))
@example("2)")
def test_inert_text_renders_as_itself(text):
    rendered = Rendered(inert(text))
    assert rendered.tags == ["p"]
    assert rendered.text.replace(ZERO_WIDTH_SPACE, "").split() == text.split()


@given(TRICKY, TRICKY)
def test_a_sentence_sets_names_as_code_and_nothing_else(before, after):
    rendered = Rendered(prose(f"{before}a `__all__` a{after}"))
    assert set(rendered.tags) == {"p", "code"} and "__all__" in rendered.text


@given(TRICKY)
def test_copied_text_stays_in_its_cell_or_block(text):
    table = Rendered(f"| a | b | c |\n|---|---|---|\n| {inert(text)} | {code(text)} | end |\n")
    assert [tag for tag in table.tags[7:] if tag != "code"] == ["tr", "td", "td", "td"]
    assert table.text.split()[-1] == "end"
    assert Rendered(code_block(text) + "\nend").tags == ["pre", "code", "p"]


def test_hostile_text_adds_no_markup():
    def structure(text):
        return [tag for tag in Rendered(as_markdown(saying(text))).tags if tag != "code"]

    assert structure(HOSTILE) == structure("plain@\ntext")


def test_copied_text_pings_nobody_and_closes_nothing():
    text = Rendered(as_markdown(saying(HOSTILE + "\udcff"))).text
    assert f"@{ZERO_WIDTH_SPACE}team" in text and "\\xff" in text
    assert not re.search(f"[@#](?!{ZERO_WIDTH_SPACE})|\x1b|\u202e", text)
    assert "<!--" not in as_markdown(saying(HOSTILE))
    assert not re.search(r"GH-\d|https://|github\.com", inert(HOSTILE))


def test_the_report_holds_everything_in_order():
    markdown = as_markdown(typical())
    wanted = [
        "Needs a person: 1 blocking finding, 2 open conflicts, 1 failed patch, 1 conflict with a suggestion",
        *("`torch/b.py:9`", "`c10/alloc.cpp`", "`test/test_old.py`", "test-team", "`stale.diff`", "Kernel Developer"),
        "| source | 1 | 1 | 0 |",
        "ifubot resolve --branch develop_IFU_20260211 take fork c10/alloc.cpp",
        "`/ifubot take upstream test/test_old.py`",
        *("Upstream holds the fork's change.", "Land it", "At line 5."),
        *("[PR 31](https://redirect.github.com/fork/project/pull/31)", "-limit = compute(4)\n+limit = compute(8)"),
        *("[PR 900](https://redirect.github.com/upstream/project/pull/900)", "-limit = compute(4)\n+cap = compute(4)"),
        *("right in 70%", "-cap = compute(4)\n+cap = compute(8)", "accept torch/limits.py --hunk 2\n"),
        "`/ifubot accept torch/limits.py --hunk 2 --suggestion 2`",
        *("Rule: `version`", "Waived: Moved to d.py", "-stale line"),
        *("waive undefined-name torch/b.py --line 9 --reason", "waive patch stale.diff"),
        *(
            "(https://github.com/upstream/project/commit/8888",
            "take upstream triton.txt",
            "The fork builds its own Triton.",
        ),
    ]
    at = 0
    for text in wanted:
        assert text in markdown[at:]
        at = markdown.index(text, at)
    assert "An empty section" not in markdown


def test_a_clean_merge_is_a_verdict_and_a_sentence():
    assert Rendered(as_markdown(result())).tags[:2] == ["h2", "p"]
    assert "Nothing needs a person: no conflicts" in as_markdown(result())
    assert "###" not in as_markdown(result())


@pytest.mark.parametrize("limit", [0, 50, 700, 3_000, 20_000, 65_536])
def test_the_limit_holds_and_cuts_nothing_in_half(limit):
    markdown = as_markdown(large(), limit)
    assert len(markdown) <= limit
    assert markdown.count("<details>") == markdown.count("</details>") and markdown.count("```") % 2 == 0
    assert limit < 700 or ("Needs a person" in markdown and "Shortened to fit" in markdown)


def test_what_needs_a_person_outlasts_what_does_not():
    report = large()
    markdown = as_markdown(report, 65_536)
    assert all(f"`{c.path}`" in markdown for c in report.merge.conflicts if c.status != "resolved")
    assert "· open ·" in markdown and "· resolved ·" not in markdown
    assert as_markdown(report, 10**7) == as_markdown(report)

"""The page in headless Chromium. A harness loads it in a frame, acts as a reader would, and prints what it sees."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

from ifubot.model import Hunk
from ifubot.report.cards import cards
from ifubot.report.html import as_html
from tests.report.results import HOSTILE, conflict, large, result, saying, typical

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"),
    *("--allow-file-access-from-files", "--virtual-time-budget=20000", "--dump-dom"),
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
HARNESS = """<!doctype html><meta charset=utf-8><iframe height=700></iframe><pre></pre><script>
const frame = document.querySelector("iframe"), seen = {};
const all = (selector) => [...frame.contentDocument.querySelectorAll(selector)];
const one = (selector) => all(selector)[0];
const open = (address, width = 1200) => new Promise((done) =>
  Object.assign(frame, {width, onload: done, src: address}));
const listed = () => all(".conflict").filter((card) => card.checkVisibility()).map((card) => card.id);
const inView = (selector) => {
  const {top} = one(selector).getBoundingClientRect();
  return one(selector).checkVisibility() && top >= 0 && top < 700;
};
const background = () => frame.contentWindow.getComputedStyle(one("body")).backgroundColor.match(/\\d+/)[0];
const choose = (name, value) => {
  one(`[name=${name}]`).value = value;
  one(`[name=${name}]`).dispatchEvent(new Event("input", {bubbles: true}));
  return listed();
};
const unfold = () => all("details").forEach((details) => (details.open = true));
const overflow = () => one("html").scrollWidth - one("html").clientWidth;
(async () => {
  await open("typical.html");
  seen.firstScreen = [".verdict", ".tasks li:last-child", ".chart"].map(inView);
  seen.brokenLinks = all("a[href^='#']").filter((a) => !one(a.hash)).map((a) => a.hash);
  seen.filters = [listed(), choose("status", "open"), choose("class", "test"), choose("status", "resolved")];
  one(".chart a[data-class=pin]").click();
  seen.chart = listed();
  one(".tasks a[href='#c2']").click();
  seen.filteredTarget = inView("#c2");
  seen.owner = choose("owner", "Kernel Developer");
  choose("owner", "");
  seen.path = choose("path", " ALLOC");
  seen.themes = [background()];
  for (const _ of "12") one("#theme").click(), seen.themes.push(background());
  one(".copy").click();
  seen.copied = frame.contentWindow.getSelection().toString();

  await open("large.html?status=suggested&theme=dark#c298-h2");
  seen.large = {listed: listed().length, unfolded: all(".conflict[open]").map((card) => card.id)};
  seen.linkedHunk = inView("#c298-h2");
  seen.askedTheme = background();
  one("#fold").click();
  seen.unfolded = all(".conflict[open]").length;

  const coloured = (selector) => all(`${selector} span`).map((span) => [span.className, span.textContent]);
  await new Promise((done) => setTimeout(done, 100));
  seen.paintedOnUnfolding = coloured("#c2 .ins").length;

  await open("code.html");
  seen.colours = [1, 2, 3, 4].map((number) => coloured(`#c${number} .of-fork .ins`));
  seen.marked = all("#c1 .ins mark").map((mark) => mark.textContent);
  seen.indent = one("#c2 .ins").style.getPropertyValue("--indent");

  seen.overflow = [];
  for (const name of ["typical", "hostile"]) await open(`${name}.html`, 360), unfold(), seen.overflow.push(overflow());
  seen.hostile = {
    tags: all("script, img, [onerror]").map((element) => element.localName),
    outward: all("a:not([href^='#'])").length,
    text: one("main").textContent,
    owner: choose("owner", one("[name=owner]").options[1].value).length,
  };
})().catch((error) => (seen.error = error.stack))
  .then(() => (document.querySelector("pre").textContent = JSON.stringify(seen)));
</script>"""


def page_of(merged):
    return as_html(merged, cards(merged))


def code():
    sized = Hunk(b"return size(4) // in bytes\n", b"return size(8) // in words\n", b"")
    directive = Hunk(b"", b"  # define x\n", b"")
    others = (conflict(path, directive) for path in ("a.py", "a.cpp", "CMakeLists.txt"))
    return result(conflict("a.cu", sized), *others)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    folder = tmp_path_factory.mktemp("pages")
    pages = {
        "typical": page_of(typical()),
        "large": page_of(large()),
        "hostile": page_of(saying(HOSTILE + "\udcff")),
        "code": page_of(code()),
    }
    for name, page in {**pages, "harness": HARNESS}.items():
        (folder / f"{name}.html").write_text(page, "utf-8")
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}", (folder / "harness.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()
    found = json.loads(unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
    assert "error" not in found, found["error"]
    return found


def test_the_first_screen_has_the_verdict_the_tasks_and_the_chart(seen):
    assert seen["firstScreen"] == [True, True, True]


def test_filters_combine(seen):
    assert seen["filters"] == [["c4", "c3", "c2", "c1"], ["c4", "c3"], ["c3"], []]
    assert (seen["chart"], seen["owner"], seen["path"]) == (["c1"], ["c2"], ["c4"])


def test_links_reach_what_is_folded_or_filtered_away(seen):
    assert seen["brokenLinks"] == []
    assert seen["filteredTarget"] and seen["linkedHunk"]


def test_three_hundred_files_start_folded(seen):
    assert seen["large"] == {"listed": 75, "unfolded": ["c298"]}
    assert seen["unfolded"] == 75


def test_code_is_coloured_by_its_language_and_keeps_its_marks(seen):
    cuda, *others = seen["colours"]
    assert cuda == [["k", "return"], ["f", "size"], ["n", "8"], ["c", "// in "], ["c", "words"]]
    assert others == [[["c", "# define x"]], [["k", "# define"]], [["c", "# define x"]]]
    assert (seen["marked"], seen["indent"]) == (["8", "words"], "2")
    assert seen["paintedOnUnfolding"]


def test_the_theme_switches(seen):
    first, second, third = (int(red) > 128 for red in seen["themes"])
    assert first == third != second
    assert int(seen["askedTheme"]) < 128


def test_copy_selects_the_whole_command(seen):
    assert seen["copied"].strip() == "ifubot resolve --branch develop_IFU_20260211 accept"


def test_a_narrow_screen_does_not_scroll_sideways(seen):
    assert seen["overflow"] == [0, 0]


def test_hostile_text_stays_text(seen):
    hostile = seen["hostile"]
    assert (hostile["tags"], hostile["outward"]) == (["script"], 0)
    assert "<img src=x onerror=alert(1)>" in hostile["text"] and "\\x1b[31m\\u202e" in hostile["text"]
    assert hostile["owner"] == 2


def test_the_page_shows_every_part_of_a_result():
    page = page_of(typical())
    text = unescape(re.sub("<.*?>", "", page.partition("<main>")[2]))
    for wanted in (
        *("Raise the limit", "Kernel Developer · PR 31", "Upstream Developer · PR 900", "cap = compute(8)"),
        *(
            "tokens · right in 70%",
            "accept torch/limits.py --hunk 2 --suggestion 2",
            "take both c10/alloc.cpp --hunk 1",
        ),
        *("Rule version", "Land it", "The policy asks for a person.", "Has no file at this path.", "Waived: Moved to"),
        *("waive undefined-name torch/b.py", "stale line", "Carried commits", "The fork builds its own Triton."),
    ):
        assert wanted in text
    assert 'href="https://github.com/upstream/project/pull/55"' in page
    assert "An empty section" not in page and "<section" not in page_of(result())


def test_of_a_great_many_hunks_the_unsettled_are_shown_and_the_rest_counted():
    settled = typical().merge.conflicts[0].hunks[0]
    page = page_of(result(conflict("a.txt", *[settled] * 400, Hunk(b"a\n", b"b\n", b"c\n"))))
    assert "Hunk 401 of 401" in page and "Hunk 300 of" not in page and "101 more hunks" in page

"""What a replay counts and prints."""

from tests.replay.past import merge_by_hand, text

RULES = """
rules:
  - {id: ours, paths: ["ruled*"], resolve: fork}
  - {id: people, paths: [manual.txt], resolve: manual}
"""


def counts(rows, key):
    return {(row[key], row["answers"]): (row["agree"], row["differ"], row["open"]) for row in rows}


def test_applied_answers_and_suggestions_are_counted_apart(fork, replay, policy):
    def files(word):
        return dict.fromkeys(("ruled-1.txt", "ruled-2.txt", "manual.txt", "gone.txt"), text(word))

    fork.diverge(files("start"), files("ours"), {**files("theirs"), "gone.txt": None})
    merge_by_hand(fork, {"ruled-2.txt": text("theirs"), "gone.txt": None})
    answer = replay(*policy(RULES), "--json").json
    assert counts(answer["rules"], "rule") == {
        ("ours", "applied"): (1, 1, 0),
        ("people", "applied"): (0, 0, 1),
        ("people", "suggested"): (0, 0, 1),
        ("(none)", "applied"): (0, 0, 1),
        ("(none)", "suggested"): (1, 0, 0),
    }
    by_resolver = counts(answer["resolvers"], "resolver")
    assert (by_resolver["rule", "applied"], by_resolver["delete", "suggested"]) == ((1, 1, 0), (1, 0, 0))
    assert [(row["cases"], row["percent_right"], row["percent_precision"]) for row in answer["totals"]] == [
        (4, 25, 50),
        (2, 50, 100),
        (4, 50, 67),
    ]
    left = replay(*policy(RULES), "--json", "--list", "open").json["files"]
    assert [(file["path"], file["answer"]) for file in left] == [("gone.txt", "suggested"), ("manual.txt", "none")]
    shown = replay(*policy(RULES), "--list", "DIFFER")
    assert shown.status == 0 and "ruled-2.txt" in shown.out and "ruled-1.txt" not in shown.out

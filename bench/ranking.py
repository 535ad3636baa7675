"""Fit ifubot/resolvers/weights.json to what people committed in real merges."""

import csv
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from bench.logit import Example, fit
from bench.measure import print_table
from ifubot.branch.history import Branch
from ifubot.conflicts.gathering import gather_cases
from ifubot.errors import IfubotError, InputError
from ifubot.git import Repository
from ifubot.git.process import Git, prepare_git
from ifubot.policy import load_policy
from ifubot.replay.committed import Identity
from ifubot.replay.merges import Past
from ifubot.replay.redoing import reopen
from ifubot.replay.verdicts import RIGHT, compare
from ifubot.resolvers.engine import draft_all
from ifubot.resolvers.ranking import rank

COLUMNS = ("repository", "date", "fork", "upstream", "merge", "landed")
Row = Mapping[str, str]
Weights = Mapping[str, float]


@click.command()
@click.option("--clones", required=True, type=click.Path(exists=True, path_type=Path), help="Holds OWNER+NAME/repo.")
@click.option("--merges", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A TSV.")
@click.option("--hold-out", metavar="OWNER/NAME", help="Fit without this repository, and calibrate on it.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the weights here.")
@click.option(
    "--cross-validate",
    "folds",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write OWNER+NAME.json here for each repository, fitted without it, and calibrate on all.",
)
def main(clones: Path, merges: Path, hold_out: str | None, out: Path | None, folds: Path | None) -> None:
    """Fit the weights that rank the answers to a hunk."""
    if not (out or folds):
        raise click.UsageError("Give --out, --cross-validate or both.")
    try:
        rows = read_merges(merges)
        if hold_out and hold_out not in rows:
            raise InputError(f"{merges} has no merge of {hold_out}. It has: {', '.join(rows)}.")
        stores = {name: _objects(clones, name) for name in rows}
        examples = {name: list(gather(stores[name], rows[name])) for name in rows}
        fitted = {}
        if out:
            fitted[hold_out] = _fit_without(examples, hold_out, out)
        if folds:
            fitted |= {name: _fit_without(examples, name, folds / f"{_folder(name)}.json") for name in rows}
    except IfubotError as error:
        raise click.UsageError(str(error)) from None
    if held := [(example, weights) for name, weights in fitted.items() if name for example in examples[name]]:
        print_table(("Stated odds", "Answers", "Mean odds", "Right"), calibration(held))


def read_merges(path: Path) -> dict[str, list[Row]]:
    """By repository."""
    reader = csv.DictReader(path.read_text("utf-8-sig").splitlines(), delimiter="\t")
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in reader:
        if missing := [column for column in COLUMNS if not row.get(column)]:
            raise InputError(f"{path}:{reader.line_num} has no {missing[0]}. The columns are {', '.join(COLUMNS)}.")
        rows[row["repository"].strip()].append({column: row[column].strip() for column in COLUMNS})
    return dict(rows)


def _folder(repository: str) -> str:
    return repository.replace("/", "+")


def _objects(clones: Path, repository: str) -> Path:
    clone = clones / _folder(repository) / "repo"
    if found := next(filter(Path.is_dir, (clone / ".git/objects", clone / "objects")), None):
        return found.resolve()
    raise InputError(f"{clone} is no git repository. Clone {repository} there.")


@contextmanager
def _borrowing(objects: Path) -> Iterator[Repository]:
    """An empty repository that can read a clone's objects, so that nothing is written into the clone."""
    prepare_git()
    with tempfile.TemporaryDirectory(prefix="ifubot-ranking-") as name:
        Git(Path(name)).run("init", "--quiet", "--bare", "--template=")
        Path(name, "objects/info/alternates").write_bytes(bytes(objects) + b"\n")
        with Repository.open(Path(name)) as repo:
            yield repo


def gather(objects: Path, rows: Sequence[Row]) -> Iterator[Example]:
    """Each ranked hunk of each distinct conflict, where people's text for it is known."""
    policy, seen = load_policy("default"), set[Identity]()
    with _borrowing(objects) as repo:
        for row in rows:
            print(f"{row['repository']} {row['date']} {row['merge'][:12]}", file=sys.stderr)
            opened = reopen(repo, _past(repo, row), seen)
            # The others have no ballot, and a submodule's would be looked up over the network.
            conflicts = [conflict for conflict in opened.conflicts if conflict.hunks]
            counted = [conflict for conflict in conflicts if conflict.path in opened.committed]
            for draft in draft_all(gather_cases(opened.sides, policy, counted), policy):
                path, weight = draft.conflict.path, max(len(draft.ballots), 1) ** -0.5
                written = opened.committed[path].by_hunk(draft.conflict.parts)
                for index, ballot in draft.ballots.items():
                    if texts := written.texts(index):
                        right = [compare(path, a.proposal.text, texts) in RIGHT for a in ballot.answers]
                        yield Example(ballot, right, weight)


def _past(repo: Repository, row: Row) -> Past:
    def commit(column: str) -> str:
        if found := repo.find(row[column]):
            return found
        raise InputError(f"The clone of {row['repository']} lacks {row[column]}. Fetch all its branches.")

    fork, upstream, merge = commit("fork"), commit("upstream"), repo.commit(commit("merge"))
    later = () if row["landed"] == "-" else (repo.commit(commit("landed")),)
    return Past(Branch(row["merge"], merge, fork, upstream, fork, later), reviewed=True)


def _fit_without(examples: Mapping[str, Sequence[Example]], held_out: str | None, out: Path) -> Weights:
    used = [example for name, found in examples.items() if name != held_out for example in found]
    if not used:
        raise InputError(f"No hunk is left to fit {out} to. List more merges, of more repositories.")
    weights = fit(used)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(weights, indent=0) + "\n")
    print(f"{out}: {len(weights)} weights from {len(used)} hunks", file=sys.stderr)
    return weights


def calibration(held: Sequence[tuple[Example, Weights]]) -> list[tuple[str, ...]]:
    """Every answer, by the tenth in which the odds that ifubot would state for it fall."""
    tenths: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for (ballot, right, _), weights in held:
        is_right = {answer.proposal.text: flag for answer, flag in zip(ballot.answers, right, strict=True)}
        for proposal in rank(ballot, weights):
            odds = proposal.odds or 0
            tenths[min(round(100 * odds) // 10, 9)].append((odds, is_right[proposal.text]))
    return [
        (
            f"{10 * tenth} to {10 * tenth + 10}%",
            str(len(found)),
            *(f"{sum(column) / len(found):.0%}" for column in zip(*found, strict=True)),
        )
        for tenth, found in sorted(tenths.items())
    ]


if __name__ == "__main__":
    main()

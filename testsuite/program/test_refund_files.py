# SPDX-License-Identifier: GPL-2.0-or-later
"""Dry runs of `refund` and previews of `recount`, on a snapshot and saved sacct output."""

import gzip
import math

import pytest

from harness import Account, Tree, User
from snapshots import DAY, NOW, Asker, associations, snapshot

HEADER = "JobID|JobIDRaw|User|Account|Partition|QOS|Submit|Start|End|State|NodeList|AllocTRES|"
HEADER += "JobName|SystemComment"
#: 4.5 a second, which Slurm records as 4.
TRES = "billing=4,cpu=4,energy=999,mem=2G,node=1"


def row(job, start, end, state="COMPLETED", user="ana", raw=None, submit=None, **cells):
    """Times are in days before now."""
    def stamp(days):
        return "Unknown" if days is None else int(NOW - days * DAY)

    cells = {"account": "lab", "partition": "batch", "qos": "normal", "nodes": "n1", "tres": TRES,
             "name": "job", "comment": "", **cells}
    return "|".join(map(str, [
        job, raw or job, user, cells["account"], cells["partition"], cells["qos"],
        stamp(start if submit is None else submit), stamp(start), stamp(end), state,
        *(cells[key] for key in ("nodes", "tres", "name", "comment")),
    ]))


def weight(rate, start, end):
    """With a half-life of a week."""
    return rate * 7 * DAY / math.log(2) * (2 ** (-end / 7) - 2 ** (-start / 7))


class Site(Asker):
    def __init__(self, program, path, rows, usage=None, **parts):
        users = [User(name, account, usage=(usage or {}).get(name, 0))
                 for name, account in (("ana", "lab"), ("ben", "lab"), ("cy", "club"))]
        tree = Tree([Account("faculty"), Account("lab", "faculty"), Account("club")], users)
        super().__init__(program, snapshot(**{
            "associations": associations(tree), "has_jobs": False, "cluster": "orion",
            "partitions": [{"name": "batch", "billing_weights": [1, 0.25 / 1024, 0, 0, 0]}],
            "qos": [{"name": "normal"}, {"name": "double", "usage_factor": 2}], **parts,
        }))
        self.path = path
        path.write_text("\n".join([HEADER, *rows]) + "\n")

    def run(self, *arguments, **options):
        return super().run(*arguments, "--sacct", self.path, **options)

    def chosen(self, *arguments):
        runs = self.json("refund", "--dry-run", *arguments)["runs"]
        return [(run["job"], (NOW - run["start"]) / DAY) for run in runs]


@pytest.fixture
def site(program, tmp_path):
    return lambda *rows, **parts: Site(program, tmp_path / "runs.txt", rows, **parts)


@pytest.mark.parametrize("cells, rate, assumed", [
    ({}, 4.5, None),
    ({"qos": "double"}, 9, None),
    ({"tres": "billing=40,cpu=4,mem=2G"}, 40, "weights_changed"),
    ({"tres": "billing=4,cpu=4,mem=4G"}, 4, "weights_changed"),
    ({"partition": "gone"}, 4, "partition_unknown"),
    ({"qos": "gone"}, 4.5, "qos_unknown"),
    ({"user": "gone"}, 4.5, "association_gone"),
])
def test_the_price_and_what_is_assumed(site, cells, rate, assumed):
    (run,) = site(row(1, 9, 7, **cells)).json("refund", 1, "--dry-run", "--percent=40%")["runs"]
    assert run["billed"] == rate * 2 * DAY
    assert run["usage"] == pytest.approx(-0.4 * weight(rate, 9, 7))
    assert set(run["assumed"]) - {"factor_unknown"} == {assumed} - {None}


def test_a_reset_leaves_only_what_came_after_it(site):
    # The snapshot is of 08:00 UTC.
    asker = site(row(1, 2, 0.125), settings={"half_life": 0, "reset_period": "daily"})
    assert asker.json("refund", 1, "--dry-run")["usage"] == -4.5 * 5 * 3600


def test_each_size_of_a_job_counts_for_its_own_time(site):
    asker = site(row(1, 9, 8, "RESIZING"), row(1, 9, 5, submit=8, tres="billing=1,cpu=1"))
    both = weight(4.5, 9, 8) + weight(1, 8, 5)
    assert asker.json("recount")["usage_after"] == pytest.approx(both)


def test_what_a_name_means(site):
    asker = site(
        row(5, 90, 89, user="cy", account="club"),
        row(5, 9, 8, "NODE_FAIL"), row(5, 7, 6, "PREEMPTED", submit=8, nodes="n[2-3]"),
        row(5, 1, None, "RUNNING", submit=6),
        row("6_1", 80, 79, raw=7), row("6_2", 80, 79, raw=8), row("6_3", 80, 79, raw=6),
        row("6_1", 5, 4, raw=7, submit=5), row("6_2", 4, 3, "CANCELLED by 0", raw=6, submit=5),
        row("10+0", 3, 2, raw=10), row("10+1", 3, 2, raw=11), row("10+1.0", 3, 2, raw="11.0"),
        row(12, 2, 2, "CANCELLED", tres=""),
    )
    assert asker.chosen(5) == [("5", 9), ("5", 7)]
    assert asker.chosen(5, "-s", "nf") == [("5", 9)]
    assert asker.chosen(f"5@{NOW - 90 * DAY}") == asker.chosen(5, "-E", "now-30days") == [("5", 90)]
    assert asker.chosen(6) == asker.chosen("6_[1,2],7") == [("6_1", 5), ("6_2", 4)]
    assert asker.chosen(10, "10+1") == [("10+0", 3), ("10+1", 3)]
    assert asker.chosen("--nodelist=n[3-9]") == [("5", 7)]
    assert asker.chosen("-A", "faculty", "-S", "now-84hours") == [("6_2", 4), *asker.chosen(10)]
    assert asker.chosen("--state=CA,PR", "--starttime=now-7days", "-Enow-4days") == [("5", 7)]
    text = asker.text("refund", 5, "-n")
    assert "all 2 of its runs" in text and "1 run that has not ended" in text
    assert "as in 5@2026-10-17T08:00:00" in text
    assert "never started" in asker.failure("refund", 5, 12, "-n")
    assert "no ended run that fits" in asker.failure("refund", 5, "--state=COMPLETED", "-n")


def test_the_latest_note_of_a_job_counts(site):
    def note(part):
        return f"kept fairway-refund-1:{NOW - 9 * DAY}={part}%"

    asker = site(row(1, 9, 8, "NODE_FAIL", comment=note(100)),
                 row(1, 7, 6, submit=8, name="a|b", comment=note(25)),
                 row(2, 9, 8, name=note(100)))
    runs = asker.json("refund", 1, 2, "--dry-run")["runs"]
    assert [run["percent_before"] for run in runs] == [25, 0, 0]
    assert asker.json("recount")["refunded"] == pytest.approx(0.25 * weight(4.5, 9, 8))


def test_a_recount_shows_moves_and_what_is_unexplained(site):
    usage = {"ana": weight(2, 9, 7), "ben": weight(4.5, 3, 2), "cy": 1000}
    asker = site(row(1, 9, 7, tres="billing=2,cpu=4,mem=2G"), row(2, 3, 2, user="ben"), usage=usage)
    report = asker.json("recount")
    rows = {each["user"]: each for each in report["associations"] if each["user"]}
    assert rows["ana"]["usage_after"] == pytest.approx(weight(4.5, 9, 7))
    assert [rows[name]["unexplained"] for name in ("ana", "ben", "cy")] == [0, 0, 1000]
    # Of four users, the two in the lab are last, and change places.
    assert [(rows[name]["fair_share_before"], rows[name]["fair_share_after"])
            for name in ("ana", "ben")] == [(0.5, 0.25), (0.25, 0.5)]
    assert report["associations"][0]["user"] in ("ana", "cy") and not report["applied"]
    since = asker.json("recount", "--since=now-8days")["usage_after"]
    assert since == pytest.approx(weight(4.5, 8, 7) + usage["ben"])


def test_a_run_without_an_end_counts_only_while_the_controller_has_it(site):
    job = {"id": 1, "user": "ana", "account": "lab", "state": "running", "start": NOW - DAY}
    asker = site(row(1, 1, None, "RUNNING"), row(2, 5, None, "RUNNING"), jobs=[job], has_jobs=True)
    report = asker.json("recount")
    assert report["usage_after"] == pytest.approx(weight(4.5, 1, 0))
    assert [flaw["kind"] for flaw in report["flaws"]] == ["runaway"]


def test_files_as_they_are_saved(site):
    asker = site(row(1, 9, 7, user="\x1b[2Jana"))
    plain, clean = asker.path.read_text(), asker.text("refund", 1, "-n")
    assert "\x1b" not in clean
    lines = plain.splitlines()
    for data in (
        gzip.compress(plain.encode()),
        ("\ufeff$ sacct -P\n" + plain).replace("\n", "\r\n").encode(),
        f"Cluster|{lines[0]}\norion|{lines[1]}\nother|{row(1, 3, 2)}\n".encode(),
        plain.replace(str(NOW - 9 * DAY), "2027-01-06T08:00:00").encode(),
    ):
        asker.path.write_bytes(data)
        assert asker.text("refund", 1, "-n") == clean
    asker.path.write_text(f"Cluster|{lines[0]}\nother|{lines[1]}\n")
    assert "jobs of another cluster" in asker.failure("recount")
    asker.path.write_text(plain.replace("|End|", "|Elapsed|"))
    assert "runs.txt:1: the header has no End" in asker.failure("recount")
    asker.path.write_text(plain.replace(str(NOW - 7 * DAY), "Ystday 10:00"))
    assert "runs.txt:2: End is no time" in asker.failure("recount")


@pytest.mark.parametrize("words, said", [
    ("refund -n", "name the jobs"), ("refund 1 --reason=x", "add --dry-run"),
    ("refund 1.batch -n", "is no job"), ("refund 1 -n --percent=101", "--percent"),
    ("refund -n -s RUNNING", "--state takes"), ("refund -n -S someday", "--since needs"),
    ("refund --undo=1 -u ana", "--undo takes"), ("recount --apply", "change nothing"),
])
def test_wrong_usage(site, words, said):
    assert said in site().failure(*words.split(), status=2)

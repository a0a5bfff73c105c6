# SPDX-License-Identifier: GPL-2.0-or-later
"""What real sacct prints of jobs with awkward text, read back by `fairway simulate`."""

import csv
import itertools

import pytest

from harness import Account, Nodes, Tree, User, wait_until

TRUTH = "JobID,User,Account,Submit,ElapsedRaw"
NEEDED = "Submit,Start,End,AllocTRES,State"
#: Each job's user, working folder, and options for salloc.
JOBS = [
    ("ana", "plain", ["--job-name=plain"]),
    ("ben", "plain", ["--account=law", "--job-name=plain"]),
    ("ana", "a|b", ["--job-name=x|y", "--constraint=fast|slow", "--comment=see a|b"]),
    ("ben", "two\nlines", ["--job-name=two\nlines|z", "--comment=one\n\n# two | three\n"]),
    ("ana", "c,d; e", ["--job-name=lr=1,bs=2", "--constraint=[fast|slow]", '--comment="a;b" c']),
    ("ben", "plain", ["--account=geo", "--job-name=|", "--comment=\n|\t|#"]),
]


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    users = [User("ana", "geo"), User("ben", "law"), User("ben", "geo")]
    cluster = make_module_cluster(
        tree=Tree([Account("geo"), Account("law")], users),
        nodes=[Nodes(options="Features=fast,slow")],
        settings={"AccountingStoreFlags": "job_comment"},
    )
    for user, folder, options in JOBS:
        (cluster.folder / folder).mkdir(exist_ok=True)
        cluster.run("salloc", "--no-shell", "--ntasks=2", "--time=60",
                    f"--chdir={cluster.folder / folder}", *options, user=user)

    def rows():
        return [row.split("|") for row in sacct(cluster, "-nPo", "ElapsedRaw,State").splitlines()]

    # A job that is cancelled in its first second looks like one that never started.
    wait_until(lambda: sum(int(ran) > 0 for ran, _ in rows()) == len(JOBS), "a second to pass")
    cluster.cancel(*cluster.jobs())
    wait_until(lambda: all(state.startswith("CANCELLED") for _, state in rows()), "the records")
    return cluster


def sacct(cluster, *options, times="standard"):
    return cluster.run("sacct", "--allusers", "--allocations", "--starttime=2020-01-01", *options,
                       env={"SLURM_TIME_FORMAT": times}).stdout


def truth(cluster):
    return sorted(row.split("|") for row in sacct(cluster, "-nPo", TRUTH, times="%s").splitlines())


def replay(cluster, trace, *options, **more):
    return cluster.fairway("simulate", "-", "--config", cluster.slurm_conf, *options, stdin=trace,
                           **more)


def replayed(cluster, trace):
    replay(cluster, trace, "--jobs-out=jobs.csv")
    with (cluster.folder / "jobs.csv").open(newline="") as table:
        return sorted([row["job"], row["user"], row["account"], row["submit"],
                       str(int(row["end"]) - int(row["start"]))] for row in csv.DictReader(table))


COLUMNS = [
    f"JobID,JobName,User,Account,{NEEDED},Constraints,Comment,WorkDir,SubmitLine",
    f"JobName,JobID,WorkDir,{NEEDED},SubmitLine,User,Account",
    f"Account,Constraints,Comment,JobID,User,{NEEDED},WorkDir",
    f"JobID,{NEEDED},JobName,User,Account,Constraints",
]
STYLES = ["-P", "-p", "-P --delimiter=|#", "-P --delimiter=;", "-p --delimiter=\t"]


@pytest.mark.parametrize("style, columns", [
    *itertools.product([*STYLES, "-P --delimiter=,"], COLUMNS), ("-P", "ALL"), ("-p", "ALL"),
], ids=lambda value: value[:20])
def test_each_job_is_read_back(cluster, style, columns):
    assert replayed(cluster, sacct(cluster, *style.split(" "), "-o", columns)) == truth(cluster)


@pytest.mark.parametrize("times", [
    "%s", "%F %T", "%Y/%m/%d %T", "%d.%m.%Y %T", "%FT%T%z", "%d %b %Y %T", "%c",
])
def test_slurm_time_format(cluster, times):
    columns = "JobID,JobName,User,Account,Submit%40,Start%40,End%40,AllocTRES"
    assert replayed(cluster, sacct(cluster, "-Po", columns, times=times)) == truth(cluster)


@pytest.mark.parametrize("times", ["relative", "%D %T", "%m/%d/%Y %T"])
def test_a_time_that_does_not_show_its_date_is_refused(cluster, times):
    trace = sacct(cluster, "-Po", f"JobID,JobName,User,{NEEDED}", times=times)
    message = replay(cluster, trace, check=False).stderr
    assert "standard input:2: " in message and "SLURM_TIME_FORMAT=%s" in message


def test_the_jobs_of_another_cluster_are_counted(cluster):
    cluster.sacctmgr("add cluster other")
    cluster.services.sql(
        f"USE {cluster.database}; INSERT INTO other_job_table SELECT * FROM test_job_table")
    trace = sacct(cluster, "--allclusters", "-Po", f"JobID,Cluster,User,Account,{NEEDED},JobName")
    assert replayed(cluster, trace) == truth(cluster)
    assert f"another cluster {len(JOBS)}" in replay(cluster, trace).stdout

# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway share` beside stock sshare, on one controller."""

import json
import math
import shlex

import pytest

from harness import FAIRWAY, PARENT, STOCK, Account, Tree, User, slurm_release

TREE = Tree(
    [
        Account("lab1", shares=10, options="GrpTRESMins=cpu=90000000000,mem=9000000000000"),
        Account("lab2", shares=30),
        Account("team", "lab2", shares=PARENT),
        Account("a_very_long_account_name", "lab2", shares=7),
        Account("deep", "a_very_long_account_name", shares=2000000000),
        Account("unfunded", shares=0),
    ],
    [
        User("ana", "lab1", 3, usage=1234567890123),
        User("bob", "lab1", 2, usage=5),
        User("bob", "lab2", 1, usage=7e10),
        User("cy", "lab1", PARENT, usage=900),
        User("dee", "team", 5, usage=3e11, partition="batch"),
        User("dee", "team", 1, usage=2e9, partition="gpu"),
        User("a_very_long_user_name", "deep", usage=4e11),
        User("idle", "deep"),
        User("eve", "unfunded", usage=1e6),
    ],
)

EVERY_FIELD = (
    "Account,Cluster,EffectvUsage,FairShare,GrpTRESMins,GrpTRESRaw,ID,LevelFS,NormShares,"
    "NormUsage,Partition,RawShares,RawUsage,TRESRunMins,User"
)

#: As sites' scripts and exporters call it.
FROM_SITES = [
    "-n -P -o account,fairshare",
    "-a -P -n -o Account,User,RawShares,NormShares,RawUsage,NormUsage,FairShare",
    "-ahP --format=User,Account,RawShares,NormShares,RawUsage,NormUsage,Fairshare",
    "-hp -a -A lab1,lab2",
    "-lUm -u ana",
    "-l -A lab1 --parsable2 --noheader",
    "-A lab1 -o account,normshare,normusage,levelfs",
    "--account=lab1 --all",
    "-U ana",
]

WHOLE_TREE = ["-a", "-alm", "-alp", f"-a -o {EVERY_FIELD}", f"-aP -o {EVERY_FIELD}"]

CORNERS = [
    "", "-m", "-aU", "-e", "--helpf", "-V", "-vV", "--ver", "-a stray -l", "-- -a", "-pP", "-Pp",
    "-u bob,ANA -u cy", "-a -u ana", "-u ana -a", "-u -1", "-u ana -u -1", "-u 0", "-u ''",
    "-u ,ana,,", "-u nobody", "-u 4000000", "-u 4000000 -a", "--us=bob", "--U", "-u '\"ana,bob\"'",
    "-aA LAB1", "-aA 'lab[1-2]'", "-aA 'lab[2,1],deep'", "-aA deep,lab2", "-A ''", "-A ,", "-A no",
    "-aA lab1 -A team", "-aA \"'lab1,team'\"", "-aA 'lab[1'",
    "-a --f=u,a", "-a --fo user -o account", "-ao user,account,USER", "-ao us,user%3,use",
    "-ao ''", "-ao ,user,,", "-ao %7", "-ao a%30,u%-30", "-ao a%1,u%1", "-ao a%-4,u%0,id%x",
    "-ao r,raw,rawu,n,g,grptresr,t,c,p", "-ao rawu%3,raws%-3,id%-9", "-ao tres%200,grptresm%-9",
    "-ao level%1,fair%2,eff%5", "-ao level%6,fair%7,eff%8", "-ao level%-7,norms%-12,level%9",
    "-ao level%13", "-aPo account%3,level%2", "-ao '\"user,account\"'", "-o nosuch", "-o users",
    "-o 'user, account'", "-A 'lab1, lab2 '", "-o \"us'er\"",
    "-M test", "-aP --cluster=test -u bob", "--c all", "-M nosuch", "-M test -o nosuch",
    "-x", "-q", "-t 1", "--nosuch", "--a", "--pars", "-A", "--all=1", "-e -x", "-x -e",
]


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    """Figures change only when it restarts. A running job gives the TRES columns something."""
    cluster = make_module_cluster(
        plugin=STOCK, tree=TREE, partitions=["batch Nodes=ALL Default=YES", "gpu Nodes=ALL"],
        settings={"PriorityCalcPeriod": 600, "PriorityParameters": None},
    )
    cluster.wait_state(cluster.submit("-A lab1 -c 60 -t 100", user="bob"), "RUNNING")
    cluster.sacctmgr("add coordinator account=lab2 names=dee")
    cluster.sacctmgr("modify user eve set adminlevel=operator")
    cluster.restart()
    return cluster


def compare(cluster, line, user=None, env=None):
    words = shlex.split(line)
    stock = cluster.run("sshare", *words, user=user, env=env, check=False)
    ours = cluster.fairway("share", *words, user=user, env=env, check=False)
    assert (ours.stdout, ours.returncode) == (stock.stdout, stock.returncode), (line, ours.stderr)
    assert bool(ours.stderr) == bool(stock.stderr), (line, ours.stderr, stock.stderr)
    return stock.stdout


@pytest.mark.parametrize("line", FROM_SITES + WHOLE_TREE)
def test_usual_command_lines_print_what_sshare_does(cluster, line):
    assert compare(cluster, line, user="ana")


@pytest.mark.parametrize("line", CORNERS)
def test_corners_of_the_options_print_what_sshare_does(cluster, line):
    compare(cluster, line, user="bob")


def test_getopt_takes_its_variable_as_under_sshare(cluster):
    strict = compare(cluster, "stray -a", env={"POSIXLY_CORRECT": "1"})
    assert "ana" not in strict and "ana" in compare(cluster, "stray -a")


def test_it_is_sshare_under_that_name(cluster):
    link = cluster.folder / "sshare"
    link.symlink_to(cluster.site.build.program)
    for words in (["-al"], ["-o", "nosuch"], ["-u", "4000000"]):
        stock, ours = (cluster.run(name, *words, check=False) for name in ("sshare", link))
        assert (ours.stdout, ours.stderr, ours.returncode) == (
            stock.stdout, stock.stderr, stock.returncode
        )
    assert "Usage: sshare [" in cluster.run(link, "--usage").stdout


@pytest.mark.parametrize("line", ["-v", "-va -A B,lab1,b", "-v -u bob,0,BOB"])
def test_verbose_names_what_was_requested(cluster, line):
    def requests(result):
        return [row for row in result.stderr.splitlines() if "requested" in row or "\t: " in row]

    ours = requests(cluster.fairway("share", *line.split()))
    assert ours and ours == requests(cluster.run("sshare", *line.split()))


@pytest.mark.slurm(since="23.11")
@pytest.mark.parametrize("variables", [{}, {"SLURM_JSON": "compact", "SLURM_YAML": "compact"}])
@pytest.mark.parametrize("line", [
    "-a --json", "--yaml -u ana", "--js -U -A lab1", "--json=list", "--json=nosuch",
    "--json=v0.0.42 -a", "-M test --json", "--autocomplete=--pa",
])
def test_newer_options_print_what_sshare_does(cluster, line, variables):
    compare(cluster, line, env=variables)


@pytest.mark.slurm(before="23.02")
def test_newer_options_are_refused_as_by_sshare(cluster):
    for line in ("--yaml", "--json=list", "--autocomplete=--pa"):
        assert compare(cluster, line) == ""


def test_json_has_the_figures_of_the_table(cluster):
    shares = json.loads(cluster.fairway("share", "-a", "--json").stdout)["shares"]["shares"]
    table = cluster.shares()
    assert len(shares) == len(table)
    for share, row in zip(shares, table.values()):
        assert share["name"] == (row["User"] or row["Account"].strip())
        assert share["type"] == ["USER" if row["User"] else "ASSOCIATION"]
        assert str(share["usage"]) == row["RawUsage"]
        assert f"{share['shares_normalized']['number']:.6f}" == row["NormShares"]
        minutes = share["tres"]["run_seconds"][0]["value"]["number"] // 60
        assert row["TRESRunMins"].startswith(f"cpu={minutes},")
        if row["LevelFS"]:
            # It is a bare number before 24.11, and 26.05 writes infinity as the largest count.
            level = share["fairshare"]["level"]
            if isinstance(level, dict):
                level = math.inf if level["infinite"] else level["number"]
            assert (level >= 2**64) == (row["LevelFS"] == "inf")


@pytest.mark.slurm(since="24.11", before="25.05")
def test_our_own_json_has_the_layout_of_24_11(cluster):
    def layout(value):
        if isinstance(value, dict):
            return [(key, layout(member)) for key, member in value.items()]
        return [layout(member) for member in value[:1]] if isinstance(value, list) else type(value)

    stock = cluster.run("sshare", "-a", "--json").stdout
    ours = cluster.fairway("share", "--json", "--from", "-", stdin=stock).stdout
    assert layout(json.loads(ours)) == layout(json.loads(stock))


def check_missing_columns(cluster, saved):
    wanted = "-aPo account,user,partition,raws,norms,rawu,normu,eff,fair".split()
    expected = cluster.run("sshare", *wanted).stdout
    assert cluster.fairway("share", *wanted, "--from", "-", stdin=saved).stdout == expected


def test_saved_output_gives_the_missing_columns(cluster):
    check_missing_columns(cluster, cluster.run("sshare", "-amP").stdout)
    check_missing_columns(cluster, cluster.fairway("share", "-a", "--json").stdout)


def test_saved_output_comes_back_as_it_was(cluster):
    for words in (["-alm"], ["-aPo", EVERY_FIELD]):
        saved = cluster.run("sshare", "-aPo", EVERY_FIELD).stdout
        assert (cluster.fairway("share", *words, "--from", "-", stdin=saved).stdout
                == cluster.run("sshare", *words).stdout)


@pytest.mark.parametrize("plugin, flags", [
    (STOCK, "NO_FAIR_TREE"), (FAIRWAY, "DEPTH_OBLIVIOUS"), (FAIRWAY, None),
])
def test_either_plugin_and_every_algorithm(cluster, plugin, flags):
    cluster.restart({"PriorityFlags": flags, "FairShareDampeningFactor": 3}, plugin=plugin)
    for line in FROM_SITES + WHOLE_TREE:
        assert compare(cluster, line, user="ana")
    # Stock's classic figures lag by a cycle, and from 25.11 accounts have no FairShare.
    if plugin == FAIRWAY and (flags is None or slurm_release() < (25, 11)):
        check_missing_columns(cluster, cluster.run("sshare", "-amP").stdout)
        check_missing_columns(cluster, cluster.fairway("snapshot").stdout)


def test_private_data_hides_what_it_hides_from_sshare(cluster):
    cluster.add_logins("stranger")
    cluster.restart({"PrivateData": "usage"})
    seen = {user: compare(cluster, "-alP", user) for user in ("ana", "dee", "eve", "stranger")}
    assert "|ana|" in seen["ana"] and "|bob|" not in seen["ana"]
    assert "|bob|" in seen["dee"] and "|ana|" not in seen["dee"]
    assert "|ana|" in seen["eve"]
    assert len(seen["stranger"].splitlines()) == 1


def test_a_missing_configuration_is_named(cluster):
    result = cluster.fairway("share", env={"SLURM_CONF": "/nonexistent"}, check=False)
    assert result.returncode == 1 and "SLURM_CONF names '/nonexistent'" in result.stderr


def test_it_says_when_the_controller_is_down(cluster):
    cluster.stop_controller()
    cluster.configure({"MessageTimeout": 1})
    stock = cluster.run("sshare", check=False)
    ours = cluster.fairway("share", check=False)
    assert (ours.stdout, ours.returncode) == (stock.stdout, stock.returncode) == ("", 255)
    assert f"127.0.0.1:{cluster.site.port('slurmctld')}" in ours.stderr
    assert "The controller is down" in ours.stderr

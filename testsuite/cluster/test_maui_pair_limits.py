# SPDX-License-Identifier: GPL-2.0-or-later
"""Maui's limits on a pair of credentials, imported, hold on a real slurmctld."""

import pytest

from harness import Account, Nodes, Tree, User, wait_until

MAUI = """
SYSCFG          QLIST=hi:lo
CLASSCFG[quick] MAXPROC[USER]=4 MAXMEM[USER]=1000 MAXJOB[USER]=2
CLASSCFG[long]  MAXPROC[USER:ana]=3
USERCFG[ben]    MAXJOB[CLASS:long]=1
CLASSCFG[busy]  MAXPROC=20 MAXJOB=10 MAXPROC[USER:ana]=2 MAXJOB[USER:ben]=1
CLASSCFG[team]  MAXPROC[ACCT]=3
QOSCFG[hi]      MAXPROC[USER]=2
QOSCFG[lo]      MAXJOB[ACCT]=1
ACCOUNTCFG[law] MAXPROC[USER]=2
USERCFG[ben]    MAXJOB[ACCT:art]=1
"""

#: The jobs that reach a limit; one that it then holds, and why; and those that it does not cover.
CASES = {
    "each user in a class": (["ana -p quick -n4"], "ana -p quick", "QOSMaxCpuPerUserLimit",
                             ["ben -p quick -n4", "ana -n4"]),
    "each user's memory in a class": (["ana -p quick --mem=1000"], "ana -p quick",
                                      "QOSMaxMemoryPerUser", ["ben -p quick"]),
    "each user's jobs in a class": (["ana -p quick"] * 2, "ana -p quick", "QOSMaxJobsPerUserLimit",
                                    ["ben -p quick"]),
    "one user in a class": (["ana -p long -n3"], "ana -p long", "AssocGrpCpuLimit",
                            ["ben -p long -n8", "ana -n8"]),
    "a class for one user": (["ben -p long"], "ben -p long", "AssocGrpJobsLimit",
                             ["ana -p long", "ana -p long", "ben"]),
    "one user's CPUs in a limited class": (["ana -p busy -n2"], "ana -p busy", "AssocGrpBilling",
                                           ["ben -p busy -n8", "ana -n8"]),
    "one user's jobs in a limited class": (["ben -p busy"], "ben -p busy", "AssocMaxJobsLimit",
                                           ["ana -p busy", "ana -p busy", "ben"]),
    "each account in a class": (["ana -p team -n3"], "ben -p team", "MaxCpuPerAccount",
                                ["cy -p team", "ben"]),
    "each user in a QOS": (["ana -q hi -n2"], "ana -q hi", "QOSMaxCpuPerUserLimit",
                           ["ben -q hi -n2", "ana"]),
    "each account in a QOS": (["ana -q lo"], "ben -q lo", "MaxJobsPerAccount", ["cy -q lo", "ben"]),
    "each user in an account": (["cy -n2"], "cy", "AssocGrpCpuLimit", ["dee -n2", "ana -n8"]),
    "one user in an account": (["ben -A art"], "ben -A art", "AssocGrpJobsLimit", ["ben", "ben"]),
}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    users = [User("ana", "geo"), User("ben", "geo"), User("cy", "law"), User("dee", "law")]
    cluster = make_module_cluster(tree=Tree([Account("geo"), Account("law")], users),
                                  nodes=[Nodes(cpus=32)])
    cluster.fairway("import", "maui", "-", "--out", cluster.folder, stdin=MAUI)
    for _ in range(2):
        assert cluster.run(cluster.folder / "accounts.sh").stderr == ""
    include = cluster.folder / "slurm.conf.inc"
    cluster.restart(partitions=[f"spare Nodes=ALL Default=YES\nInclude {include}"])
    return cluster


@pytest.mark.parametrize("case", CASES)
def test_a_limit_holds_its_pair_and_no_other(cluster, case):
    def start(job, how=cluster.allocate):
        user, *options = job.split()
        return how(*options, user=user)

    reaching, past, reason, others = CASES[case]
    jobs = [start(job) for job in reaching]
    held = start(past, cluster.submit)
    wait_until(lambda: cluster.job(held).reason == reason, reason)
    jobs += [start(job) for job in others]
    assert cluster.job(held).state == "PENDING"
    cluster.cancel(held)
    cluster.cancel(*jobs)

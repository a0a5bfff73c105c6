# SPDX-License-Identifier: GPL-2.0-or-later
"""The plan knows the second in which slurmctld ends a job, through either source."""

import contextlib

from both_sources import COMMANDS, MODULE
from harness import Account, Cluster, Config, Lockstep, Nodes, Tree, User
from starts.scoring import planned_starts

STEP = 10
CONFIG = Config(
    tree=Tree([Account("lab")], [User("ana", "lab")]), nodes=[Nodes(cpus=1)],
    partitions=["batch Nodes=ALL Default=YES", "slack Nodes=ALL OverTimeLimit=1"],
    settings={"SchedulerParameters": f"batch_sched_delay=0,sched_interval={STEP}",
              "PriorityParameters": None, "PriorityWeightFairshare": 0},
)


def test_jobs_start_in_the_planned_second(services):
    with contextlib.closing(Lockstep(services)) as lockstep:
        with Cluster(lockstep.fitted(CONFIG), services) as cluster:
            lockstep.take_over(cluster)
            lockstep.schedule()
            lockstep.advance(STEP)
            first, *others = (str(lockstep.submit(f"-t 1 -p {partition}", "ana"))
                              for partition in ("batch", "slack", "batch"))
            lockstep.schedule()
            plans = [planned_starts(cluster.fairway("when", "--json", *others, env=source).stdout)
                     for source in (MODULE, COMMANDS)]
            for _ in range(21):
                lockstep.advance(STEP)
                lockstep.schedule()
    real = {job: lockstep.starts[job][0] for job in others}
    assert plans == [real, real]
    assert [start - lockstep.starts[first][0] for start in real.values()] == [80, 200]

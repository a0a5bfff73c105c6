# SPDX-License-Identifier: GPL-2.0-or-later
"""The cluster and the tour behind scripts/demo, which checks the arguments."""

import contextlib
import dataclasses
import os
import pwd
import shlex
import signal
import sys
from pathlib import Path

import harness
from harness import Cluster, User

SCRIPT = Path(__file__).resolve().parents[1] / "demo"
ACCOUNTS = ("startrek", "hogwarts")
CPUS = 8
SETTINGS = {
    "PriorityParameters": "calc_period=5",
    "PriorityDecayHalfLife": "14-0",
    "PriorityMaxAge": "7-0",
    "PriorityWeightFairshare": 100000,
    "PriorityWeightAge": 1000,
    "PriorityWeightJobSize": 100,
}


class OwnCluster(Cluster):
    """For a caller who is not root. `sacctmgr load` serves only users whom the database knows."""

    def load_tree(self, tree: harness.Tree) -> None:
        owner = self.site.logins.owner
        self.sacctmgr(f"add cluster {harness.CLUSTER_NAME}")
        self.sacctmgr(f"add user {owner} account=root")
        super().load_tree(tree)
        self.sacctmgr(f"delete user {owner} account=root")


def say(text: str) -> None:
    print(f"\n# {text}", flush=True)


def show(cluster: Cluster, line: str) -> None:
    program, *arguments = shlex.split(line)
    path = cluster.site.build.program if program == "fairway" else program
    print(f"$ {line}\n{cluster.run(path, *arguments).stdout}", end="", flush=True)


def cast() -> tuple[harness.Tree, list[User], list[User]]:
    """The tree, those whose jobs fill the node, and those whose jobs wait."""
    tree = harness.reference_tree()
    if os.getuid() == 0:
        named = {user.name: user for user in tree.users}
        waiting = ("picard", "kirk", "spock", "hermione", "malfoy")
        return tree, [named["picard"], named["potter"]], [named[name] for name in waiting]
    # Only root can act as somebody else, so the caller joins both accounts.
    own = [User(pwd.getpwuid(os.getuid()).pw_name, account) for account in ACCOUNTS]
    others = [user for user in tree.users if user.name != own[0].name]
    return dataclasses.replace(tree, users=[*others, *own]), own, own


def submit(cluster: Cluster, user: User, cpus: int) -> int:
    return cluster.submit(
        f"--account={user.account} --cpus-per-task={cpus} --time=60 --job-name={user.account}",
        user=user.name, script="sleep 3000",
    )


def tour(cluster: Cluster, running: list[User], waiting: list[User]) -> None:
    say("One line of slurm.conf chooses the plugin.")
    show(cluster, f"grep ^Priority {cluster.slurm_conf}")

    say(f"{len(running)} jobs fill the node's {CPUS} CPUs, and {len(waiting)} more have to wait.")
    for user in running:
        cluster.wait_state(submit(cluster, user, CPUS // len(running)), "RUNNING")
    for user in waiting:
        submit(cluster, user, 2)
    cluster.wait_cycle()

    selection = f"-a -A {','.join(ACCOUNTS)}"
    say("Slurm's own sshare shows the plugin's tree, with the running jobs charged.")
    show(cluster, f"sshare {selection}")
    say("fairway share takes the same options and prints the same.")
    show(cluster, f"fairway share {selection}")
    say("The priorities of the waiting jobs, and the queue.")
    show(cluster, "sprio -l")
    show(cluster, 'squeue -o "%.6i %.9Q %.9a %.9u %.8T %.4C %R" --sort=-t,-p,i')
    say("spock has used a hundredth of what hermione has. Why does he rank below her?")
    show(cluster, "fairway why --user spock --versus hermione")


def hand_over(cluster: Cluster) -> None:
    programs = cluster.folder / "bin"
    programs.mkdir()
    (programs / "fairway").symlink_to(cluster.site.build.program)
    variables = cluster.environment()
    variables["PATH"] = f"{programs}:{variables['PATH']}"
    words = shlex.join(f"{name}={value}" for name, value in variables.items())
    script = f'#!/bin/sh\n[ $# -gt 0 ] || set -- "${{SHELL:-sh}}"\nexec env {words} "$@"\n'
    enter = cluster.site.write("enter", script, 0o755)
    say("The cluster stays up. Run a command on it, open a shell on it, or stop it:")
    print(f"{enter} fairway queue\n{enter}")
    print(shlex.join([str(SCRIPT), "--stop", str(cluster.folder)]))


def run_demo(keep: bool) -> None:
    tree, running, waiting = cast()
    config = harness.Config(
        tree=tree, settings=SETTINGS, nodes=[harness.Nodes(cpus=CPUS)], keep=keep
    )
    say(f"Starting munge, MariaDB, slurmdbd, slurmctld and slurmd, with {len(tree.accounts)}"
        f" accounts and {len(tree.users)} made-up users who have a history.")
    with contextlib.ExitStack() as cleanup:
        cluster = cleanup.enter_context(OwnCluster(config) if os.getuid() else Cluster(config))
        tour(cluster, running, waiting)
        if keep:
            hand_over(cluster)
            cleanup.pop_all()


def stop(folder: Path) -> None:
    if not (folder / "enter").exists():
        sys.exit(f"demo: {folder} holds no cluster that --keep left up; it may be stopped already")
    harness.stop_kept(folder)


def main() -> None:
    for each in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, signal.default_int_handler)
    try:
        if sys.argv[1:2] == ["--stop"]:
            stop(Path(sys.argv[2]).resolve())
        else:
            run_demo(keep=sys.argv[1:] == ["--keep"])
    except KeyboardInterrupt:
        sys.exit("demo: interrupted")
    except (harness.CommandError, OSError) as failure:
        sys.exit(f"demo: {failure}")


if __name__ == "__main__":
    main()

# SPDX-License-Identifier: GPL-2.0-or-later
"""The fairway.conf beside slurm.conf, when it is emptied or is no file."""

import pytest

import harness
from simulation import ONE_NODE, job, sacct
from unusable_files import UNUSABLE

CONF = "ClusterName=a\nPriorityType=priority/fairway\nPriorityParameters=policy=maui\n" + ONE_NODE


@pytest.mark.parametrize("kind", UNUSABLE)
def test_it_reads_as_a_missing_one(program, tmp_path, kind):
    def reports():
        return [
            (result.returncode, result.stdout, result.stderr)
            for words in ("snapshot --from", "metrics --from", "lint", "policy", "simulate jobs -c")
            for result in [program(*words.split(), "slurm.conf", cwd=tmp_path, check=False)]
        ]

    (tmp_path / "slurm.conf").write_text(CONF)
    (tmp_path / "jobs").write_text(sacct([job()]))
    missing = reports()
    assert "policy-file-missing" in missing[2][1]
    UNUSABLE[kind](tmp_path / "fairway.conf")
    assert reports() == missing


def test_a_pipe_that_is_named_is_read(program):
    page = harness.run("bash", "-c", '"$0" policy --from <(echo "$1") <(echo ProcWeight=4321)',
                       program.path, CONF).stdout
    assert "4,321" in page

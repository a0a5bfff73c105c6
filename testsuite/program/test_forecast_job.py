# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway forecast` of a job that sbatch's options or a script describe, on files.

testsuite/cluster/test_forecast_sbatch.py holds the allocations against a real controller.
"""

import json

import pytest

SLURM_CONF = """\
ClusterName=orion
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=safe,qos
AccountingStorageTRES=gres/gpu,gres/gpu:a100
PriorityType=priority/multifactor
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
MaxArraySize=1001
NodeName=c[1-4] CPUs=16 RealMemory=64000 Feature=old
NodeName=h[1-2] Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=128000 Weight=5
NodeName=g[1-2] CPUs=32 RealMemory=256000 Gres=gpu:a100:4
PartitionName=cpu Nodes=c[1-4] Default=YES MaxTime=1-0 TRESBillingWeights=CPU=1,Mem=0.25G
PartitionName=mixed Nodes=c[1-4],h[1-2] DefaultTime=10
PartitionName=lean Nodes=c[1-4] MaxMemPerCPU=2000 DefMemPerCPU=1000
PartitionName=capped Nodes=c[1-4] MaxMemPerNode=8000
PartitionName=gpu Nodes=g[1-2] DefCpuPerGPU=6 DefMemPerGPU=9000 TRESBillingWeights=GRES/gpu=10
"""
DUMP = """\
QOS - 'normal':Priority=0
QOS - 'double':UsageFactor=2
QOS - 'small':MaxTRESPerJob=cpu=8:MaxSubmitJobsPerUser=50
Cluster - 'orion':Fairshare=1:QOS='normal,double,small'
Parent - 'root'
Account - 'biology':Fairshare=90
Account - 'physics':Fairshare=1
Parent - 'biology'
User - 'ana':DefaultAccount='physics'
Parent - 'physics'
User - 'ana':DefaultAccount='physics':DefaultQOS='double'
"""


@pytest.fixture
def ask(program, tmp_path):
    (tmp_path / "slurm.conf").write_text(SLURM_CONF)
    (tmp_path / "accounts.cfg").write_text(DUMP)

    def run(words, script=None, **options):
        files = []
        if script is not None:
            files.append(tmp_path / "job.sh")
            files[0].write_bytes(script.encode())
        return program("forecast", "--from", tmp_path / "accounts.cfg", "--config",
                       tmp_path / "slurm.conf", "-u", "ana", *words.split(), *files, **options)

    return run


def job_of(result):
    return json.loads(result.stdout)["job"]


def test_the_default_account_and_qos_set_the_price(ask):
    # (4 + 400 / 1024 * 0.25) * 2 * 3600 = 29,503.
    assert "29,503 billing-seconds" in ask("-c 4 -t 60").stdout
    job = job_of(ask("--json -c 4 -t 60"))
    assert (job["account"], job["qos"], job["partition"]) == ("physics", "double", "cpu")
    assert job_of(ask("--json -c 4 -t 60 -A biology"))["total"] == pytest.approx(14752, abs=1)


@pytest.mark.parametrize("words, tres", [
    ("-N2 -c8", "cpu=16,mem=1600M,node=2"),
    ("-N2 --cpus 8", "cpu=8,mem=800M,node=2"),
    ("-n 20 --mem=1G", "cpu=20,mem=2048M,node=2"),
    ("-n3 -c2 --mem-per-cpu 1g", "cpu=6,mem=6144M,node=1"),
    ("--nodes=3 --ntasks-per-no=2", "cpu=6,mem=600M,node=3"),
    ("-N4 -n2", "cpu=2,mem=200M,node=2"),
    ("-w c[1-2],c1 --mem=0", "cpu=2,mem=128000M,node=2"),
    ("--exclusive", "cpu=16,mem=1600M,node=1"),
    ("--exclusive=user -HQ --nice -J name --mail-type END", "cpu=1,mem=100M,node=1"),
    ("-p mixed -w h1 -c3", "cpu=4,mem=400M,node=1"),
    ("-p mixed -w h1 -c3 --hint=nomultithread --mem=1G", "cpu=6,mem=1024M,node=1"),
    ("-p lean --mem=7000", "cpu=4,mem=7000M,node=1"),
    ("-p lean -n2 --mem-per-cpu=3000", "cpu=4,mem=6000M,node=1"),
    ("-p gpu --gpus=6", "cpu=36,mem=54000M,node=2,gres/gpu=6,gres/gpu:a100=6"),
    ("-p gpu -n2 -c1 --gpus-per-task=a100:1 --mem-per-gpu=1G",
     "cpu=2,mem=2048M,node=1,gres/gpu=2,gres/gpu:a100=2"),
    ("-p gpu --gres=gpu:4 --gres=gpu --cpus-per-gpu=2 --mem=5",
     "cpu=2,mem=5M,node=1,gres/gpu=1,gres/gpu:a100=1"),
])
def test_options_mean_what_they_mean_to_sbatch(ask, words, tres):
    assert job_of(ask("--json " + words))["tres"] == tres


def test_an_array_is_priced_whole(ask):
    job = job_of(ask("--json -p mixed -q normal -C old --array=0-15:4,4,20%2 -t 0:30"))
    assert (job["tasks"], job["seconds"], job["total"]) == (5, 60, 300)


def test_a_price_that_depends_on_the_node_says_so(ask):
    words = "-p mixed -q normal --exclusive"
    job = job_of(ask("--json " + words))
    assert (job["total"], job["least_total"], job["most_total"]) == (9600, 9600, 19200)
    assert "depends on the nodes that it gets: from 9,600" in ask(words).stdout


def test_each_partition_gets_its_verdict(ask):
    job = job_of(ask("--json -p cpu,gpu --gpus=1"))
    assert [(each["partition"], each["never"]) for each in job["placements"]] == [
        ("gpu", False), ("cpu", True)]
    assert not job["never"]


@pytest.mark.parametrize("words, cause", [
    ("-q small -c 9", "QOS small has MaxTRESPerJob cpu=8"),
    ("-q small --array=1-51", "MaxSubmitJobsPerUser=50"),
    ("-t 2-0", "MaxTime=1 day"),
    ("-N5", "5 nodes"),
    ("-c 17", "17 CPUs"),
    ("-C new", "new"),
    ("-w c9", "no node 'c9'"),
    ("-p gpu --gres=gpu:v100:1", "v100"),
    ("-p capped -c4 --mem-per-cpu=3000", "MaxMemPerNode=8,000M"),
    ("--array=1001", "MaxArraySize=1001"),
])
def test_a_job_that_can_never_run_gets_no_price(ask, words, cause):
    first = ask(words).stdout.splitlines()[0]
    assert first.startswith("The job can never run") and cause in first
    job = job_of(ask("--json " + words))
    assert job["never"] and job["total"] is None


SCRIPT = """\
#!/bin/bash
# A comment, and an empty line, do not end the options.

#SBATCH --job-name="a # b" -N 2   # -N 3
#SBATCH\t--comment 'it is' --time=30 -c2
##SBATCH --exclusive
  #SBATCH --exclusive
#SBATCH -c 4 --output=a\\ b
module load model
#SBATCH --mem=9G
"""


@pytest.mark.parametrize("script, note", [
    (SCRIPT, "skips the #SBATCH in line 7"),
    (SCRIPT.replace("  #SBATCH --exclusive", ""), "after the first command, in line 9"),
    (SCRIPT.replace("\n", "\r\n"), "DOS line ends"),
    ("\ufeff" + SCRIPT, "first characters must be #!"),
    (SCRIPT.replace("-c2", "--container-image=x"), "SPANK"),
])
def test_a_script_is_read_as_sbatch_reads_it(ask, script, note):
    report = json.loads(ask("--json", script).stdout)
    assert (report["job"]["tres"], report["job"]["seconds"]) == ("cpu=8,mem=800M,node=2", 1800)
    assert note in " ".join(report["notes"])


@pytest.mark.parametrize("words, estimate", [
    ("-p lean -N2 -n6 --mem=7000", True), ("-p gpu -n4 -G4 -c1 -O", True),
    ("-p gpu -n6 --gpus-per-task=1 --cpus-per-gpu=2", True), ("-p gpu -G2 -c1 --mincpus=4", True),
    ("-p lean --mem=7000", False), ("-p gpu --gres=gpu:2", False), ("-N2 -c8", False),
])
def test_a_price_is_called_an_estimate_where_slurm_strays_from_its_rules(ask, words, estimate):
    assert job_of(ask(f"--json {words}"))["estimate"] == estimate
    assert ("That is an estimate" in ask(words).stdout) == estimate


def test_the_command_line_wins_over_the_script(ask):
    job = job_of(ask("--json -N1 -t5", SCRIPT))
    assert (job["tres"], job["seconds"]) == ("cpu=4,mem=400M,node=1", 300)


def test_the_words_after_a_script_are_its_own(ask):
    report = json.loads(ask("--json - -N1", stdin=SCRIPT).stdout)
    assert "node=2" in report["job"]["tres"] and "go before it" in " ".join(report["notes"])


@pytest.mark.parametrize("lines, message", [
    ("#SBATCH -J 'open", "job.sh:2: a ' is not closed"),
    ("#SBATCH -J two words", "job.sh:2: 'words' is no option"),
    ("#SBATCH -N1\n#SBATCH --mem=1.5G", "job.sh:3: --mem takes a whole number"),
    ("#SBATCH --partiton=cpu", "did you mean '--partition'?"),
    ("#SBATCH -N1\n#SBATCH hetjob\n#SBATCH -N2", "job.sh:3: a heterogeneous job"),
    ("#SBATCH --mem=1G\n#SBATCH --mem-per-cpu=1G", "job.sh:3: sbatch takes --mem or"),
    ("#PBS -l nodes=2", "--ignore-pbs"),
    ("#SBATCH" + " -Q" * 1001, "limit of 1000 words"),
    ("#" * (16 << 20), "16 MiB"),
], ids=range(9))
def test_a_bad_script_gets_its_line_and_cure(ask, lines, message):
    result = ask("", f"#!/bin/sh\n{lines}\n", check=False)
    assert result.returncode == 1 and message in result.stderr


@pytest.mark.parametrize("words, status, message", [
    ("-p cpus", 1, "did you mean 'cpu'?"),
    ("-N1 : -N2", 2, "heterogeneous"),
    ("--mem-p=1G", 2, "--mem-per-cpu and --mem-per-gpu"),
    ("--jsno", 2, "did you mean '--json'?"),
    ("-N3-2", 2, "smaller number first"),
    ("-n 2000000000 -c 9", 2, "more than Slurm can count"),
    ("--array=5-1", 2, "rising"),
    ("-p gpu -G1 -c2 --cpus-per-gpu=2", 2, "sbatch refuses --cpus-per-gpu beside"),
    ("-p gpu -G3 --gpus-per-node=2", 2, "sbatch refuses counts of gpu"),
    ("-p gpu -c2 --gpus-per-task=1", 2, "sbatch refuses --gpus-per-task without --ntasks"),
    ("-t", 2, "--time needs a value"),
])
def test_bad_options_get_their_cure(ask, words, status, message):
    result = ask(words, check=False)
    assert result.returncode == status and message in result.stderr

# SPDX-License-Identifier: GPL-2.0-or-later
"""slurm.conf, scontrol's report, sacctmgr's dump and fairway.conf as people really bring them."""

import json
import os
import re

import pytest

from site_samples import DUMP, SETTINGS, slurm_conf, write_site

CONF = slurm_conf(
    'PartitionName=gpu Nodes=g[1-2] TRESBillingWeights="CPU=1.0,Mem=.03,GRES/gpu=16"',
    PriorityWeightQOS=1000,
)
ACCOUNTS = "QOS - 'high':Priority=10:UsageFactor=2.000000\n" + DUMP + (
    "User - 'dan':Partition='gpu':Fairshare=2147483647:QOS+='high'\n"
    "User - 'dan':Partition='batch':Fairshare=1\n"
)
REPORT = "Configuration data as of 2026-03-01T09:00:00\n" + "".join(
    f"{key:<23} = {value}\n" for key, value in {
        **SETTINGS, "PriorityFavorSmall": "No", "PriorityParameters": "(null)", "PriorityFlags": "",
        "PriorityDecayHalfLife": "14-00:00:00", "PriorityMaxAge": "7-00:00:00",
    }.items()
) + "\nCgroup Support Configuration:\nAllowedRAMSpace         = 100.0%\n"
POLICY = "Version=1\nGroup=physics DynamicQuota=0.6 AcceptSurplus=yes\nUser=ana Factor=10\n"

SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode() + "\n# Zoë's\n".encode("latin-1"),
    "tabs": lambda text: re.sub(" +", "\t", text).encode(),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "indented": lambda text: re.sub("(?m)^", "    ", text).encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}

TYPED_AS = {
    "lower case": CONF.lower(),
    "upper-case keys": re.sub(r"(?m)^\w+", lambda key: key[0].upper(), CONF),
    "inline comments": CONF.replace("\n", "  # PriorityWeightAge=0\n"),
    "continued": CONF.replace(" Nodes=", " \\\n    Nodes="),
    "spaces round =": re.sub(r"(?m)^(\w+)=", r"\1 = ", CONF),
    "one line": CONF.replace("\nPriority", " Priority"),
    "other units": CONF.replace("14-0", "336:00:00").replace(".03", "30.72G"),
}


@pytest.fixture
def page_of(program, tmp_path):
    """The policy's page, which shows nearly all that was read, from files of these bytes."""
    def read(*contents):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return program("policy", *paths).stdout

    return read


def test_the_clean_files_are_read_right(page_of):
    page = page_of(CONF, ACCOUNTS)
    assert "1 per CPU, 30.7 per GB of memory, 16 per `gres/gpu`" in page
    assert "| `high` | 1,000 | 2 |" in page
    assert "number of ranks (6)" in page


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("texts", [
    (CONF, ACCOUNTS), (REPORT,), (slurm_conf(PriorityParameters="policy=htcondor"), POLICY),
], ids=["slurm.conf and dump", "report", "fairway.conf"])
def test_however_it_was_saved(page_of, texts, form):
    assert page_of(*map(SAVED_AS[form], texts)) == page_of(*texts)


@pytest.mark.parametrize("form", TYPED_AS)
def test_however_it_was_typed(page_of, form):
    assert page_of(TYPED_AS[form]) == page_of(CONF)


def test_include(page_of, tmp_path):
    first, second = CONF.split("NodeName=g")
    (tmp_path / "more").mkdir()
    (tmp_path / "more/orion.conf").write_text("include last.conf  # beside the first file\n")
    (tmp_path / "last.conf").write_bytes(("NodeName=g" + second).encode("utf-8-sig"))
    assert page_of(first + "Include more/%c.conf\n") == page_of(CONF)


@pytest.mark.parametrize("above, below", [("", ""), ("ana@login:~$ scontrol show config\n", "$ ")])
def test_a_report_reads_like_the_file(page_of, above, below):
    settings = "".join(f"{key}={value}\n" for key, value in SETTINGS.items())
    assert page_of(above + REPORT + below) == page_of(settings)


@pytest.mark.parametrize("text, line, cause", [
    (CONF + "PriorityFlags=\u201cMAX_TRES\u201d\n", 15, "typographic quotes"),
    (CONF + 'PartitionName=a TRESBillingWeights="CPU=1\n', 15, "no closing quote"),
    (CONF + '"PriorityFlags=MAX_TRES,INCR_ONLY"\n', 15, "spreadsheet"),
    (DUMP + "\"User - 'dan':QOS='a,b'\"\n", 11, "spreadsheet"),
    (CONF + "Include absent.conf\n", 15, "bring the file"),
    (CONF + "NodeName=x[1-4\n", 15, "closing ]"),
    (CONF + "NodeName=x[1-999999999]\n", 15, "limit on nodes"),
    (CONF.replace("=100000", "=1E+05"), 8, "digits only"),
    (REPORT.replace("limits,qos", "limits,\nqos"), 5, "wrapped"),
    (DUMP.replace("Parent - 'biology'", "Parent - 'bio'"), 9, "not an account yet"),
    (DUMP.replace("'ana'", "\u2018ana\u2019"), 7, "typographic quotes"),
    (DUMP.replace("=60", "=60%"), 4, "digits only"),
    ("Version=2\nSomething new\n", 1, "upgrade Fairway"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "")
def test_what_cannot_be_read_is_named_by_line_and_cause(program, tmp_path, text, line, cause):
    done = program("policy", "-", stdin=text, cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert f"standard input:{line}: " in done.stderr and cause in done.stderr


@pytest.mark.parametrize("depth, status", [(16, 0), (17, 1)])
def test_the_limit_on_include_depth(program, tmp_path, depth, status):
    for level in range(1, depth):
        (tmp_path / f"{level}.conf").write_text(f"Include {level + 1}.conf\n")
    (tmp_path / f"{depth}.conf").write_text("PriorityWeightQOS=1\n")
    done = program("lint", *write_site(tmp_path, slurm_conf("Include 1.conf")), check=False)
    assert done.returncode == status
    assert ("more than 16 files deep" in done.stdout) == bool(status)


def test_an_include_cannot_loop_or_hang(program, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in ("slurm.conf", "remove the loop"), ("pipe", "not a regular file"):
        done = program("lint", *write_site(tmp_path, slurm_conf(f"Include {name}")), check=False)
        assert "slurm.conf:13: error: " in done.stdout and cause in done.stdout


def test_the_limit_on_size(program):
    done = program("lint", "-", stdin=CONF + ("#" * 1023 + "\n") * 16384, check=False)
    assert done.returncode == 1 and "limit of 16 MiB" in done.stderr


def test_what_a_partition_admits_and_gives(program):
    text = CONF + (
        "PartitionName=DEFAULT DefMemPerCPU=2000 AllowQos=ALL MaxNodes=UNLIMITED\n"
        "PartitionName=lab AllowAccounts=Geo,law MinNodes=2 MaxMemPerNode=9000 State=DRAIN \\\n"
        "    OverSubscribe=FORCE:3 DefCpuPerGPU=4\n")
    site = json.loads(program("snapshot", "--from", "-", stdin=text).stdout)
    assert site["partitions"][-1]["rules"] == {
        "accepts_jobs": False, "allow_accounts": ["geo", "law"], "min_nodes": 2,
        "default_memory": {"mb": 2000, "per": "cpu"}, "max_memory": {"mb": 9000},
        "default_cpus_per_gpu": 4, "jobs_per_cpu": 3, "forces_sharing": True,
    }

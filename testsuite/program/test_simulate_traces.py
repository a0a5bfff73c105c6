# SPDX-License-Identifier: GPL-2.0-or-later
"""Traces as sacct, the archives and people's editors leave them."""

import gzip

import pytest

from simulation import HOUR, ONE_NODE, ORIGIN, Simulator, job, sacct

HEADER = "JobID|User|Account|Submit|Start|End|Timelimit|AllocTRES\n"
DAY = "2025-01-06T"
FIRST = (
    f"7_1|ana|lab|{DAY}00:00:00|{DAY}00:10:00|{DAY}01:10:00|1-00:00:00|"
    "billing=4,cpu=4,mem=1.50G,node=1\n"
)
SECOND = f"8|ben|lab|{DAY}00:00:30|{DAY}02:00:30|{DAY}02:30:30|Partition_Limit|cpu=2,node=1\n"
CLEAN = HEADER + FIRST + SECOND
ROWS = [
    ["7_1", "ana", "lab", ORIGIN, ORIGIN, ORIGIN + HOUR],
    ["8", "ben", "lab", ORIGIN + 30, ORIGIN + HOUR, ORIGIN + HOUR + 1800],
]
SWF = (
    f"; UnixStartTime: {ORIGIN}\n; MaxNodes: 2\n; MaxProcs: 4\n;\n"
    "  1  0 600 3600 4 -1 -1 4 7200 -1 1 5 9 -1 -1 -1 -1 -1\n"
    "  2 30 200 1800 -1 -1 -1 2   -1 -1 0 6 -1 -1 -1 -1 -1 -1\n"
    "  3 40  -1   -1 -1 -1 -1 2   60 -1 5 6 9 -1 -1 -1 -1 -1\n"
)


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def cells(rows):
    return [[int(cell) if at > 2 else cell for at, cell in enumerate(row.values())] for row in rows]


def reversed_columns(text):
    return "\n".join("|".join(line.split("|")[::-1]) for line in text.split())


NAMES = HEADER.strip().replace("|", ",")
FORMS = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "two gzip members": gzip.compress((HEADER + FIRST).encode()) + gzip.compress(SECOND.encode()),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "sacct -p": CLEAN.replace("\n", "|\n"),
    "tabs": CLEAN.replace("|", "\t"),
    "semicolons": CLEAN.replace("|", ";"),
    "quoted commas": "\n".join('"' + line.replace("|", '","') + '"' for line in CLEAN.split()),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", " \n\n"),
    "out of order": HEADER + SECOND + FIRST,
    "two exports that overlap": HEADER + FIRST + CLEAN,
    "columns reversed": reversed_columns(CLEAN),
    "a bar in a job's name": f"{HEADER[:-1]}|JobName\n{FIRST[:-1]}|a|b\n{SECOND[:-1]}|c",
    "a prompt above and below": f"[ana@head ~]$ sacct -P -o JobName,{NAMES}\n{CLEAN}ana@head:~$ ",
    "a continued command": f"$ sacct -P \\\n> -o JobName,{NAMES}\n{CLEAN}",
    "bash's own prompt below": f"{CLEAN}bash-5.1$ exit\n",
    "SUSE's prompt below": f"{CLEAN}head:~ # ",
    "pasted in a ticket": f"```\n{CLEAN}```\n",
    "titles": f"2025 jobs, by user\n-----\nsacct: warning: slow\n{CLEAN}",
    "a title in a spreadsheet": ";;;\nJobs;;;\n" + CLEAN.replace("|", ";"),
    "two exports with other columns": HEADER + FIRST + reversed_columns(HEADER + SECOND),
    "times with no T": CLEAN.replace(DAY, "2025/01/06 "),
    "times with a month's name": CLEAN.replace(DAY, "6 Jan 2025 "),
    "times with the day first": CLEAN.replace(DAY, "06.01.2025 "),
    "times with no seconds": CLEAN.replace(f"{DAY}00:00:00", "2025-01-06 0:00"),
    "times with zones": CLEAN.replace(f"{DAY}00:00:00", f"{DAY}01:00:00+01:00").replace(
        f"{DAY}00:00:30", f"{DAY}00:00:30.000Z"),
    **{f"--delimiter={mark!r}": CLEAN.replace("|", mark)
       for mark in (",", " ", "^", "|#", "||", "<SEP>", "XX", " | ", "\x1f", "\N{SECTION SIGN}")},
    "older columns": (
        "jobidraw|user|account|submit|elapsed|ncpus|nnodes|reqmem\n"
        f"7_1|ana|lab|{ORIGIN}|01:00:00|4|1|1Gc\n8|ben|lab|{ORIGIN + 30}|30:00|2|1|0n\n"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_jobs(simulate, form):
    assert cells(simulate.rows(FORMS[form])) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_trace_of_many_blocks_loses_no_row_and_counts_its_lines(simulate, encoding):
    text = sacct([job(100 * at, run=50, user="zoë") for at in range(6000)]).replace("\n", "\r\n")
    assert [user["jobs"] for user in simulate.run(text.encode(encoding))["users"]] == [6000]
    assert "trace:6002: " in simulate.failure((text + "oops").encode(encoding))


def test_utf16_is_refused_with_the_cure(simulate):
    for packed in (bytes, gzip.compress):
        message = simulate.failure(packed(CLEAN.encode("utf-16")))
        assert "trace:1: " in message and "iconv -f UTF-16 -t UTF-8" in message


def test_two_quotes_in_a_quoted_cell_are_one(simulate):
    trace = CLEAN.replace("ana", '"a""n|a"').replace("ben", '"b"en')
    assert {user["name"] for user in simulate.run(trace)["users"]} == {'a"n|a', '"b"en'}


def test_standard_input(simulate, program):
    conf = simulate.write("slurm.conf", ONE_NODE)
    assert "standard input: 2 jobs" in program("simulate", "-", "-c", conf, stdin=CLEAN).stdout


def test_times_without_a_zone_are_local(simulate):
    assert simulate.starts(CLEAN, env={"TZ": "CET-1"}) == [-HOUR, 0]


def test_a_wait_counts_from_when_the_job_was_eligible(simulate):
    trace = f"JobID|User|Submit|Eligible|ElapsedRaw|NCPUS\n1|ana|{ORIGIN}|{ORIGIN + 500}|60|1\n"
    assert simulate.starts(trace) == [500]
    assert simulate.run(trace)["overall"]["wait"]["mean"] == 0


def test_skipped_rows_are_counted_by_cause(simulate):
    trace = CLEAN + FIRST + "|||||||\n" + (
        f"8.batch||lab|{DAY}02:00:30|{DAY}02:00:30|{DAY}02:30:30||cpu=2,node=1\n"
        f"9|ben|lab|{DAY}03:00:00|None|{DAY}03:05:00|10:00|\n"
        f"10|ben|lab|{DAY}03:00:00|{DAY}03:05:00|{DAY}03:05:00|10:00|\n"
        f"11|ben|lab|{DAY}03:00:00|{DAY}03:00:00|Unknown|10:00|cpu=1\n"
    )
    report = simulate.report(trace)
    assert report["trace"]["skipped"] == {
        "job step": 1, "never started": 2, "still running": 1, "repeated row": 1,
    }
    assert report["runs"][0]["recorded_wait"]["mean"] == (600 + 7200) / 2
    assert "Rows skipped: job step 1, never started 2" in simulate(trace).stdout


def test_swf_brings_its_own_machine(simulate):
    assert cells(simulate.rows(SWF, conf="PriorityWeightAge=1")) == [
        ["1", "5", "9", *ROWS[0][3:]], ["2", "6", "root", *ROWS[1][3:]],
    ]
    report = simulate.report(gzip.compress(SWF.encode()))
    assert report["trace"]["skipped"] == {"never started": 1}
    assert report["runs"][0]["recorded_wait"]["mean"] == 400


FAULTS = {
    "trace: it is empty": "",
    "trace:1: the header has no JobID": FIRST,
    "trace:1: the header has no AllocTRES": "JobID|User|Submit|Start|End\n",
    "trace:1: this is neither SWF nor": "JobID    User\n------ ------\n",
    "trace:4: 2 fields, but the header has 8": CLEAN + "9|ben\n",
    "trace:3: Submit is '06/01/2025 00:00'": CLEAN.replace(f"{DAY}00:00:30", "06/01/2025 00:00"),
    "trace:3: Submit is 'Ystday 00:00'": CLEAN.replace(f"{DAY}00:00:30", "Ystday 00:00"),
    "trace:2: Submit is '2025-01-06'": CLEAN.replace(f"{DAY}00:00:00", "2025-01-06"),
    "trace:2: the header has no User": "Jobs, all\nJobID|#Submit|#Elapsed|#NCPUS\n",
    "trace:2: AllocTRES is": CLEAN.replace("cpu=4", "cpu=four"),
    "trace:2: End is before Start": CLEAN.replace("01:10:00", "00:05:00"),
    "trace:2: the job ran for more than 5 years": CLEAN.replace(f"{DAY}01:10", "2035-01-06T01:10"),
    "trace:3: this job is more than 30 years": CLEAN.replace(f"{DAY}00:00:30", "0"),
    "trace:4: a line longer than 1 MiB": gzip.compress(CLEAN.encode() + b"x" * 3_000_000),
    "trace: its gzip data is damaged": gzip.compress(CLEAN.encode())[:-20],
    "trace: it has no job that ran": HEADER,
    "trace:8: 3 fields, but a line of SWF has 18": SWF + "4 50 1\n",
    "trace:5: field 4 is '1h'": SWF.replace("3600", "1h"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_by_its_line(simulate, message):
    assert message in simulate.failure(FAULTS[message])

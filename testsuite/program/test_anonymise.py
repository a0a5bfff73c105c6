# SPDX-License-Identifier: GPL-2.0-or-later
"""`snapshot --anonymise` leaves no name, and changes no figure."""

import json

import pytest

from harness import small_tree
from snapshots import Asker, associations, pending, records, snapshot


def secret_site(policy, *lines):
    """Every name that must not survive has "secret" in it."""
    rows = [{"account": "root"}, {"account": "secret", "parent": 0},
            {"account": "secret.cms", "parent": 1},
            {"account": "secret.cms", "user": "secretana", "partition": "secretpart",
             "is_user": True, "parent": 2}]
    return snapshot(
        settings={"parameters": {"policy": policy}}, cluster="secret", caller="secretana",
        fairway_conf={"file": "/secret/fairway.conf", "records": records(*lines)},
        associations=rows,
        partitions=[{"name": "secretpart"}], groups={"424242": "secretgroup"},
        qos=[{"name": "secretqos", "preempts": ["secretlow"]}, {"name": "secretlow"}],
        config=[{"key": "SlurmctldHost[0]", "value": "secret"},
                {"key": "PreemptMode", "value": "OFF"}],
        unseen=["/secret/fairway.conf is broken."],
        jobs=[pending(1, 10 ** 9 if policy == "htcondor" else 1234, association=3, name="secret",
                      user="secretana", account="secret.cms", reservation="secret1,secret2",
                      user_id=424242, group_id=424242, cpus=2)],
    )


@pytest.mark.parametrize("lines, keeps_tables", [
    (("maui", "CredWeight=1 UserWeight=1 GroupWeight=1 QOSWeight=1 ClassWeight=1 AccountWeight=1",
      "User=SecretAna Priority=1000 QList=secretqos,secretgone^", "Group=secretgroup Priority=200",
      "QOS=secretqos Priority=30", "Class=secretpart Priority=3", "Account=secret.cms Priority=1",
      "User=DEFAULT QDef=secretlow"), True),
    (("htcondor", "Group=secret Quota=10", "Group=secret.cms Quota=5",
      "User=secretana Account=secret.cms Factor=3",
      'GroupSortExpr=ifThenElse(AccountingGroup=="secret.cms",1,2)'), True),
    (("htcondor", "Group=secret Quota=10", 'GroupSortExpr=regexp("^secr",AccountingGroup)'), False),
    (("maui", "Secret=secret"), False),
])
def test_anonymising_leaves_no_name_and_the_same_answer(program, lines, keeps_tables):
    named = Asker(program, secret_site(*lines))
    text = named.text("snapshot", "--anonymise")
    assert "secr" not in text.lower() and "424242" not in text and "PreemptMode" in text
    assert json.loads(text).get("has_tables", True) == keeps_tables
    if keeps_tables:
        before, after = (ask.json("why", 1)["job"] for ask in (named, Asker(program, text)))
        assert [term["points"] for term in after["terms"]] == [
            term["points"] for term in before["terms"]
        ]
        figures = [[c for c in " ".join(job["notes"]).split() if c[0].isdigit()]
                   for job in (before, after)]
        assert figures[0] == figures[1] != []


def test_anonymising_keeps_the_ranks(program):
    named = Asker(program, snapshot(associations=associations(small_tree()), caller="spock"))
    anonymous = Asker(program, named.text("snapshot", "--anonymize"))
    assert anonymous.json("why")["verdict"].startswith(
        "user3 in account1 has FairShare 0.500000, rank 4 from the bottom of 8"
    )


def test_a_name_in_any_text_is_gone(program):
    def plant(value, key=""):
        if isinstance(value, dict):
            return {name: plant(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [plant(member, key) for member in value]
        is_free = isinstance(value, str) and key not in ("kind", "key", "policy", "state")
        return f"{value} secret42,s\u00e9cr=secret" if is_free else value

    site = json.loads(secret_site("multifactor", "Secret=secret"))
    site["jobs"][0] |= {"dependency": "afterok:12(unfulfilled)", "array_tasks": "1-9%2",
                        "reason": "QOSMaxGRESPerUser"}
    site |= {"plugin": "priority/fairway", "slurm_version": "24.11.5", "policy_state": "",
             "unseen": ["PrivateData hides"]}
    site["config"] += [{"key": key, "value": "bf_continue"} for key in (
        "SchedulerParameters", "PriorityParameters", "PriorityType", "SelectTypeParameters",
        "GresTypes", "ClusterName", "PluginDir", "SLURM_CONF", "SLURM_VERSION", "Secret",
    )]
    text = Asker(program, json.dumps(plant(site))).text("snapshot", "--anonymise")
    assert "secr" not in text.lower() and "u00e9" not in text and "42," not in text
    for kept in ("afterok:12(unfulfilled)", "1-9%2", "QOSMaxGRESPerUser", "priority/fairway",
                 "24.11.5", "bf_continue"):
        assert kept in text


#: In no order of their names. The second is a subgroup by its dot, and the third sorts before it.
GROUPS = ["secretz", "secretz.sub", "secretz-2", "SecretA", "9secret", "secret'q",
          *(f"secret{at}" for at in range(12, 0, -1))]


def pool(expression):
    rows = [{"account": "root"}]
    jobs = []
    for name in GROUPS:
        rows += [{"account": name.lower(), "parent": 0}, {
            "account": name.lower(), "user": f"{name}_user", "is_user": True, "parent": len(rows),
        }]
        jobs.append(pending(len(jobs) + 1, 1, association=len(rows) - 1, user=f"{name}_user",
                            account=name.lower(), billing=1))
    conf = records(*(f"Group={name} Quota={2 if '.' in name else 4}" for name in GROUPS))
    conf.append([{"key": "GroupSortExpr", "value": expression}])
    return snapshot(
        settings={"parameters": {"policy": "htcondor"}}, associations=rows, jobs=jobs,
        capacity={"nodes": 1, "cpus": 100, "usable_cpus": 100},
        fairway_conf={"records": conf},
    )


def figures(value):
    """All numbers of a report, in order."""
    if isinstance(value, (dict, list)):
        members = value.values() if isinstance(value, dict) else value
        return [number for member in members for number in figures(member)]
    return [] if isinstance(value, str) else [value]


def order_by_name(report):
    names = [group["name"] for group in report["groups"]]
    return sorted(range(len(names)), key=names.__getitem__)


@pytest.mark.parametrize("expression", [
    "1",
    "AccountingGroup == 'secret3' ? -1 : 0",
    'AccountingGroup =?= "SecretA" ? -1 : AccountingGroup =?= "<none>"',
    r"AccountingGroup == 'secret\'q' ? -1 : 0",
    "AccountingGroup == \"secret'q\" ? -1 : AccountingGroup == 'SECRETZ.SUB'",
    "AccountingGroup == 'secretgone' || AccountingGroup == 'secret\"x'",
    "stringListMember(AccountingGroup, 'secret2, secret11,secretz') ? 0 : 1",
    "/* secret */ GroupQuota // ask secretana, 'secret",
])
def test_a_sort_expression_keeps_no_name_and_its_order(program, expression):
    named = Asker(program, pool(expression))
    text = named.text("snapshot", "--anonymise")
    assert "secr" not in text.lower() and "GroupSortExpr" in text
    before, after = (ask.json("groups") for ask in (named, Asker(program, text)))
    assert figures(after) == figures(before)
    # Ties between groups go by name.
    assert order_by_name(after) == order_by_name(before)


@pytest.mark.parametrize("expression", [
    "regexp('secret1', AccountingGroup)", "substr(AccountingGroup, 0, 7) == 'secretz'",
    "AccountingGroup == strcat('sec', 'ret3')", "'secret",
])
def test_an_expression_that_aliases_would_change_is_left_out(program, expression):
    text = Asker(program, pool(expression)).text("snapshot", "--anonymise")
    assert "sec" not in text.lower() and json.loads(text)["has_tables"] is False


def test_mauis_names_keep_their_meaning(program):
    site = json.loads(secret_site(
        "maui", "UnrequestedQOS=secretplain QOSWeight=1 ClassWeight=1 AccountWeight=1",
        "Partition=secretpart Priority=3", "Class=SECRETPART Priority=50",
        "Account=default Priority=7", "Account=secret.cms FSTarget=40", "QList=DEFAULT,secretqos&",
        "Window=100 Total=9", "Window=100 Group=secretgroup Usage=4",
        "FSPolicy=DedicatedPS",
    ))
    site["policy_state"] = (
        f"maui windows 1\nwindow {site['taken']} 43200 100\naccount 25 secret.cms\nend\n"
    )
    named = Asker(program, json.dumps(site))
    text = named.text("snapshot", "--anonymise")
    assert "secr" not in text.lower() and "default" not in text
    anonymous = Asker(program, text)
    assert figures(anonymous.json("why", 1)) == figures(named.json("why", 1))
    assert 'fairway_maui_used_ratio{cluster="cluster",kind="account"' in anonymous.text("metrics")


def test_nodes_reservations_and_licences_keep_their_links_and_no_name(program):
    site = json.loads(secret_site("multifactor"))
    site["tres"] = ["cpu", "mem", "energy", "node", "billing", "gres/gpu", "license/secretlab"]
    site["config"] += [{"key": "AccountingStorageTRES", "value": "gres/gpu,license/secretlab"},
                       {"key": "PriorityWeightTRES", "value": "cpu=1,License/SecretLab=5"}]
    site["associations"][1]["limits"] = {"grp_tres": {"cpu": 4, "license/secretlab": 3}}
    site["qos"][0]["limits"] = {"max_tres_per_user": {"license/secretlab": 2}}
    site["nodes"] = [
        {"name": f"secret{number:02}", "state": "drained", "reason": "ask secretana, 424242",
         "features": ["secretfast", "424242"], "partitions": [0],
         "gres": [{"name": "gpu", "type": "secret100", "count": 4}, {"name": "secretfpga"}]}
        for number in range(1, 6)
    ]
    site["licences"] = [{"name": "secretlab", "total": 9}, {"name": "secret@secretdb"}]
    site["reservations"] = [{
        "name": "secret2", "nodes": "secret[02-04]", "licences": "secretlab:2",
        "users": ["-secretana"], "accounts": ["secret.cms"], "groups": ["secretgroup"],
    }]
    site["jobs"][0] |= {
        "node_list": "secret05", "required_nodes": "secret[01-02,05],secretgone",
        "excluded_nodes": "secret[", "features": "[secretfast*2&424242]|secretrare",
        "licences": "secret@secretdb:3,secretlab", "reason_text": "UnavailableNodes:secret01",
        "dependency": "afterok:7(unfulfilled),secret",
    }
    text = Asker(program, json.dumps(site)).text("snapshot", "--anonymise")
    assert "secr" not in text.lower() and "424242" not in text

    after = json.loads(text)
    (job,), (reservation,), node = after["jobs"], after["reservations"], after["nodes"][1]
    assert (node["name"], node["state"]) == ("node2", "drained")
    assert node["features"] == ["feature1", "feature2"]
    assert node["gres"][0] == {"name": "gpu", "type": "type1", "count": 4}
    assert (job["node_list"], job["required_nodes"]) == ("node5", "node[1-2,5-6]")
    assert job["features"] == "[feature1*2&feature2]|feature3"
    assert [each["name"] for each in after["licences"]] == ["licence1", "licence2"]
    assert (job["licences"], after["tres"][-1]) == ("licence2:3,licence1", "license/licence1")
    assert after["associations"][1]["limits"]["grp_tres"] == {"cpu": 4, "license/licence1": 3}
    assert job["reservation"].split(",")[1] == reservation["name"]
    assert (reservation["nodes"], reservation["licences"]) == ("node[2-4]", "licence1:2")
    assert reservation["users"] == ["-" + job["user"]]
    assert reservation["accounts"] == [job["account"]]


def test_access_rules_and_shapes_keep_their_links_and_no_name(program):
    gres = {"name": "secretgres", "type": "secrettype"}
    lists = {"allow_accounts": ["secret"], "deny_accounts": ["secret2"], "allow_qos": ["secretqos"],
             "deny_qos": ["secretlow"], "allow_groups": ["secretgroup"]}
    user = {"account": "secret", "user": "secretana", "is_user": True, "parent": 0,
            "access": {"default_qos": "secretqos", "qos": ["secretqos"]}}
    text = Asker(program, snapshot(
        associations=[{"account": "root"}, user], qos=[{"name": "secretqos"}],
        partitions=[{"name": "batch", "rules": lists}],
        nodes=[{"name": "secret1", "gres": [gres], "owner": 424242}],
        reservations=[{"name": "class", "nodes": "secret1", "cores": {"secret1": 2}}],
        jobs=[pending(1, 10, user_id=424242, shape={"gres": [gres]})],
    )).text("snapshot", "--anonymise")
    assert "secr" not in text and "424242" not in text
    after = json.loads(text)
    node, job, qos = after["nodes"][0], after["jobs"][0], after["qos"][0]["name"]
    assert (job["shape"]["gres"], job["user_id"]) == (node["gres"], node["owner"])
    assert after["reservations"][0]["cores"] == {node["name"]: 2}
    assert after["associations"][1]["access"] == {"default_qos": qos, "qos": [qos]}
    assert after["partitions"][0]["rules"]["allow_qos"] == [qos]

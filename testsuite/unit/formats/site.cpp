// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/account_dump/account_dump.hpp"
#include "model/resources/hostlist.hpp"
#include "support/check.hpp"

namespace fairway::test {

SCENARIO(host_lists_keep_their_zeros_and_their_order) {
    const std::vector<std::string> expected{"r1n09", "r1n10", "r2n09", "r2n10", "head"};
    ck_assert(expand_hostlist("r[1-2]n[09-10],head", 5) == expected);
    expect_contains(failure_of([] { return expand_hostlist("r[1-2]n[09-10],head", 4); }), "limit");
}

SCENARIO(a_dump_gives_a_tree_with_inherited_limits) {
    const Cluster cluster = parse_account_dump(
                                "QOS - 'high':Priority=10:Flags='NoDecay'\n"
                                "Cluster - 'orion':Fairshare=1\n"
                                "Parent - 'root'\n"
                                "Account - 'lab':Description='Ana's lab':MaxJobs=4:GrpTRES=mem=2G\n"
                                "Account - 'other'\n"
                                "Parent - 'lab'\n"
                                "User - 'ana':Partition='a':Fairshare=2147483647:QOS+='high'\n"
                                "User - 'ana':Partition='b':Fairshare=3\n",
                                "orion.cfg")
                                .cluster;
    ck_assert_uint_eq(cluster.tree.size(), 5);
    ck_assert(cluster.tree[2].uses_parent());
    ck_assert_uint_eq(cluster.tree[3].parent, 1);
    expect_text(cluster.names[3].partition, "b");
    expect_text(cluster.names[4].account, "other");
    ck_assert_uint_eq(cluster.limits.at(1).grp_tres.at("mem"), 2048);
    ck_assert(cluster.limits.at(1).max_jobs == 4U && cluster.limits.size() == 1);
    ck_assert(cluster.qos.size() == 1 && cluster.qos[0].no_decay);
}

}  // namespace fairway::test

// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/policy_file.hpp"

#include "core/pools.hpp"
#include "engine/pools.hpp"
#include "target.hpp"

FUZZ_TARGET(policy_file) {
    Cluster cluster{.tables = parse_policy_file(text_of(bytes), "input")};
    for (const Record& record : cluster.tables.records) {
        require(!record.empty() && record.front().line > 0, "a record has a key and a line");
    }
    cluster.settings.parameters.pools = {{"gpu", {"a100"}}};
    cluster.tree = {{}, {.parent = 0}, {.parent = 1, .is_user = true}};
    cluster.names = {{.account = "root"}, {.account = "lab"}, {.account = "lab", .user = "ana"}};
    put_pools_in_force(cluster, PoolTres::optional);
    for (const RatedPool& pool : rate_pools(pooled_tree(cluster), cluster.settings))
        require(pool.standings.rows[2].fair_share == 1, "the only user ranks first in every pool");
}

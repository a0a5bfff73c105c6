// SPDX-License-Identifier: GPL-2.0-or-later
#include <cmath>

#include "config/policy_file.hpp"
#include "engine/policy.hpp"
#include "target.hpp"

FUZZ_TARGET(maui_policy) {
    const auto policy =
        policy_named("maui").make({.tables = parse_policy_file(text_of(bytes), "input")});
    const Cluster cluster{.names = {{.account = "lab", .user = "ann"}},
                          .partitions = {{.name = "batch"}}};
    const std::vector<Job> jobs{{.association = 0, .partition = 0, .accrue = from_epoch(1)}};
    const Time now = from_epoch(7000);
    policy->charge(cluster, jobs[0], from_epoch(100), now);
    policy->restore(policy->save());
    const auto ranking = policy->rank({cluster, Standings{}, jobs, now});
    const Explanation explanation = ranking->explain(cluster, jobs[0], {}, now);
    require(std::isfinite(explanation.figure), "a finite figure");
    require(explanation.priority >= lowest_priority, "no job is held");
    require(explanation.priority == ranking->score(jobs[0], {}, now).priority, "one priority");
}

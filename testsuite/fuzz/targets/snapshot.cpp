// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/anonymise/anonymise.hpp"
#include "analysis/when/estimator.hpp"
#include "analysis/why/compare.hpp"
#include "analysis/why/listing.hpp"
#include "analysis/why/user/user.hpp"
#include "engine/pools.hpp"
#include "formats/snapshot/json.hpp"
#include "target.hpp"

FUZZ_TARGET(snapshot) {
    Snapshot snapshot = parse_snapshot(text_of(bytes), "input");
    const auto written = [](const Snapshot& source) {
        std::string text;
        write_snapshot(source, [&](std::string_view piece) { text += piece; });
        return text;
    };
    const std::string once = written(snapshot);
    require(written(parse_snapshot(once, "output")) == once, "a snapshot reads back unchanged");

    if (std::ranges::count(policy_names(), snapshot.cluster.settings.parameters.policy) == 0)
        return;

    put_pools_in_force(snapshot.cluster);

    // The engine trusts whatever the reader lets through.
    const why::Inquiry inquiry{snapshot};
    static_cast<void>(why::list_queue(inquiry, {}));
    if (!snapshot.jobs.empty()) {
        const JobRecord& first = snapshot.jobs.front();
        when::Estimator estimator{inquiry, {}};
        const when::Start start = first.pending() ? estimator.of_task(first, {}) : when::Start{};
        static_cast<void>(why::compare_jobs(inquiry, first, snapshot.jobs.back(), start, {}));
    }
    std::vector<Index> users;
    for (Index at = 0; at < snapshot.cluster.tree.size(); ++at) {
        if (snapshot.cluster.tree[at].is_user) users.push_back(at);
    }
    if (!users.empty()) {
        static_cast<void>(why::compare_people(inquiry, why::explain_user(inquiry, {users.front()}),
                                              why::explain_user(inquiry, {users.back()})));
    }
    anonymise(snapshot);
}

// SPDX-License-Identifier: GPL-2.0-or-later

// The splits are those of HTCondor 23.9.6 on 24 one-CPU slots, where a test does not derive its
// own.

#include <numbers>

#include "../dry_run/queue.hpp"
#include "core/decay.hpp"
#include "policies/htcondor/rank/pool.hpp"

namespace fairway::dry_run::test {
namespace {

/// Each name is an account, with a user of that name who submits so many jobs.
Queue pool_of(std::string_view conf, std::initializer_list<std::pair<const char*, int>> backlogs) {
    Queue queue = Queue::negotiated(conf);
    for (const auto& [name, count] : backlogs) queue.submit(queue.member(name), count);
    return queue;
}

htcondor::Pool surveyed(const Queue& queue) {
    return htcondor::survey(htcondor::parse_config(queue.cluster.tables), queue.cluster,
                            queue.jobs);
}

Queue experiments(std::string_view more) {
    return pool_of(std::string{more} +
                       "\nGroup=DEFAULT AcceptSurplus=yes\n"
                       "Group=atlas DynamicQuota=0.5 Factor=10\n"
                       "Group=atlas.prod DynamicQuota=0.75 Factor=20\n"
                       "Group=atlas.pilot DynamicQuota=0.25\n"
                       "Group=cms DynamicQuota=0.25\n"
                       "Group=lhcb DynamicQuota=0.25\n",
                   {{"atlas.prod", 30}, {"atlas.pilot", 30}, {"cms", 30}});
}

SCENARIO(htcondor_real_priority_decays_as_the_accountants_does) {
    const Seconds half_life{60};
    const Usage before = 2.800346 * 60 / std::numbers::ln2;
    const Usage after = before * 0.911722 + accrued(10, Seconds{8}, {half_life});
    EXPECT_NEAR(htcondor::real_priority(after, half_life), 3.435914, 1e-5);
    EXPECT_NEAR(htcondor::real_priority(0, half_life), 0.5, 0);
}

SCENARIO(htcondor_slices_follow_factors) {
    expect_text(
        pool_of("User=b Factor=2000\nUser=c Factor=3000", {{"a", 30}, {"b", 30}, {"c", 30}}).fill(),
        "14/6/4");
    expect_text(pool_of("User=c Factor=3000", {{"a", 4}, {"b", 30}, {"c", 30}}).fill(), "4/17/3");
}

SCENARIO(htcondor_floors_and_ceilings) {
    expect_text(
        pool_of("User=a Ceiling=3\nUser=c Floor=6 Factor=1e5", {{"a", 30}, {"b", 30}, {"c", 30}})
            .fill(),
        "3/15/6");
}

SCENARIO(htcondor_busy_users_settle_at_the_inverse_root_of_their_factors) {
    Queue queue = pool_of("User=b Factor=4000", {{"a", 30}, {"b", 30}});
    const Seconds half_life = queue.cluster.settings.half_life = Seconds{15};
    std::string split = Queue{queue}.fill();
    ck_assert_msg(split == "19/5" || split == "20/4", "%s", split.c_str());
    for (int second = 0; second < 150; ++second) {
        split = queue.fill();
        for (Association& association : queue.cluster.tree)
            association.usage *= std::exp2(-1 / 15.0);
        for (Job& job : queue.jobs) {
            if (std::exchange(job.state, JobState::eligible) != JobState::running) continue;
            add_usage(queue.cluster.tree, job.association, accrued(1, Seconds{1}, {half_life}));
        }
    }
    ck_assert_msg(split == "16/8" || split == "17/7", "%s", split.c_str());
}

SCENARIO(htcondor_surplus_goes_to_siblings_before_cousins) {
    Queue queue = experiments("Oversubscription=no");
    const htcondor::Pool pool = surveyed(queue);
    for (const auto& [group, quota, allocation] : {std::tuple{2U, 9, 12}, std::tuple{3U, 3, 4},
                                                   std::tuple{4U, 6, 8}, std::tuple{5U, 6, 0}}) {
        EXPECT_NEAR(pool.groups[group].quota, quota, 1e-9);
        EXPECT_NEAR(pool.groups[group].allocation, allocation, 1e-9);
    }
    expect_text(queue.fill(), "12/4/8");
}

SCENARIO(htcondor_oversubscription_lets_an_idle_parent_give_quota_that_does_not_exist) {
    Queue queue = experiments("");
    const htcondor::Pool pool = surveyed(queue);
    EXPECT_NEAR(pool.groups[2].allocation, 21, 1e-9);
    EXPECT_NEAR(pool.groups[3].allocation, 7, 1e-9);
    EXPECT_NEAR(pool.groups[4].allocation, 8, 1e-9);
    // The pool drifts to about 11/4/8 as jobs turn over.
    expect_text(queue.fill(), "12/4/8");
}

SCENARIO(htcondor_subgroups_do_not_inherit_a_factor) {
    const htcondor::Pool pool = surveyed(experiments(""));
    EXPECT_NEAR(pool.submitters[0].factor, 20, 0);
    EXPECT_NEAR(pool.submitters[1].factor, 1000, 0);
}

SCENARIO(htcondor_static_quotas_are_scaled_or_served_in_order) {
    const auto split = [](const std::string& conf) {
        return pool_of(conf + "\nGroup=a Quota=20\nGroup=b Quota=10", {{"a", 30}, {"b", 30}})
            .fill();
    };
    expect_text(split("Oversubscription=no"), "16/8");
    expect_text(split("GroupSortExpr=\"ifThenElse(AccountingGroup =?= 'b', 1, 2)\""), "14/10");
}

SCENARIO(htcondor_regroup_goes_by_user_priority_alone) {
    expect_text(
        pool_of(
            "Group=DEFAULT Autoregroup=yes\nGroup=a Quota=4 Factor=10\nGroup=b Quota=8 Factor=50",
            {{"a", 30}, {"b", 30}})
            .fill(),
        "16/8");
}

SCENARIO(htcondor_a_group_that_accepts_no_surplus_caps_its_subtree) {
    Queue queue = pool_of(
        "Oversubscription=no\nGroup=a Quota=6\nGroup=a.x Quota=2 AcceptSurplus=yes\n"
        "Group=b Quota=1 AcceptSurplus=yes",
        {{"a.x", 30}, {"b", 30}});
    expect_text(Queue{queue}.fill(), "6/18");
    expect_text(queue.initials().substr(36), std::string(24, 'a'));
    expect_contains(queue.explain(queue.jobs[5]).terms.at(1).cause, "tier 1");
    expect_contains(queue.explain(queue.jobs[59]).terms.at(1).cause, "tier 3");
    expect_contains(queue.explain(queue.jobs[6]).terms.at(1).cause, "tier 4");
}

SCENARIO(htcondor_groups_without_quota_share_equally_what_the_others_leave) {
    expect_text(pool_of("Group=DEFAULT AcceptSurplus=yes\nGroup=a DynamicQuota=1\nGroup=b\nGroup=c",
                        {{"a", 10}, {"b", 30}, {"c", 30}})
                    .fill(),
                "10/7/7");
}

SCENARIO(htcondor_counts_cpus_and_not_jobs) {
    Queue queue =
        Queue::negotiated("Group=DEFAULT AcceptSurplus=yes\nGroup=a Quota=16\nGroup=b Quota=8");
    queue.submit(queue.member("a"), 30, {.cpus = 4});
    const Index b = queue.member("b");
    queue.submit(b, 30);
    expect_text(Queue{queue}.fill(), "16/8");
    queue.submit(b, 1, {.state = JobState::running, .cpus = 8});
    expect_text(queue.initials().substr(0, 4), "aaaa");
}

SCENARIO(htcondor_charges_every_task_of_an_array) {
    Queue queue = Queue::negotiated("Group=a Quota=12\nGroup=b Quota=12");
    const Index a = queue.member("a");
    queue.submit(a, 1, {.tasks = 12});
    queue.submit(a, 1);
    queue.submit(queue.member("b"), 12);
    expect_text(queue.initials(), "abbbbbbbbbbbba");
    EXPECT_NEAR(surveyed(queue).groups[1].demand, 13, 0);
}

SCENARIO(htcondor_nice_orders_a_users_own_jobs_only) {
    Queue queue = pool_of("User=b Factor=2000", {{"a", 2}, {"b", 2}});
    const Job urgent = queue.submit(queue.jobs.back().association, 1, {.nice = -1'000'000});
    expect_text(queue.initials(), "aabbb");
    ck_assert_uint_eq(queue.order().at(2).id, urgent.id);
}

SCENARIO(htcondor_an_account_belongs_to_the_nearest_group_above_it) {
    Queue queue = Queue::negotiated("Group=Physics Quota=18\nGroup=other Quota=6");
    queue.submit(queue.user("ann", queue.account("optics", queue.account("physics"))), 30);
    queue.submit(queue.member("other"), 30);
    expect_text(queue.fill(), "18/6");
}

SCENARIO(htcondor_a_newcomer_stands_at_the_bottom_of_its_groups_tier) {
    Queue queue =
        pool_of("Group=a Quota=20 AcceptSurplus=yes\nGroup=b Quota=4\nGroup=c", {{"a", 30}});
    const Index b = queue.member("b");
    const Index c = queue.member("c");
    const std::vector<Job> order = queue.order();
    ck_assert_uint_eq(queue.priority(queue.submit(b, 1)), queue.priority(order.at(23)));
    ck_assert_uint_lt(queue.priority(queue.submit(c, 1)), queue.priority(order.back()));
}

PROPERTY(htcondor_allocations_cover_quotas_and_use_up_the_pool) {
    const int groups = between(1, 8);
    const bool all_accept = between(0, 1) == 1;
    std::string conf = "Oversubscription=no\n";
    for (int at = 1; at <= groups; ++at) {
        const int parent = between(0, at - 1);
        conf += "Group=g" + std::to_string(at) +
                " Parent=" + (parent > 0 ? "g" + std::to_string(parent) : "root") +
                (between(0, 1) == 1 ? " Quota=" : " DynamicQuota=0.") +
                std::to_string(between(0, 99)) +
                " AcceptSurplus=" + std::to_string(all_accept ? 1 : between(0, 1)) + "\n";
    }
    const htcondor::Config config = htcondor::parse_config(parse_policy_file(conf, "fairway.conf"));
    const double cpus = between(1, 200);
    std::vector<htcondor::GroupFigures> figures = htcondor::assign_quotas(config, cpus);
    for (htcondor::GroupFigures& group : figures) group.demand = between(0, 1) * between(0, 100);
    htcondor::allocate(config, figures);

    constexpr double slack = 1e-6;
    std::vector<htcondor::GroupFigures> sums = figures;
    for (std::size_t at = figures.size(); at-- > 0;) {
        const htcondor::GroupFigures& own = figures[at];
        RC_ASSERT(own.allocation >= std::min(own.demand, own.quota) - slack);
        RC_ASSERT(own.allocation <= own.demand + slack);
        RC_ASSERT(std::abs(sums[at].quota - own.subtree_quota) < slack);
        if (at == 0 || !config.groups[at].accepts_surplus) {
            RC_ASSERT(sums[at].allocation <= own.subtree_quota + slack);
        }
        if (at == 0) break;
        htcondor::GroupFigures& above = sums[config.groups[at].parent];
        above.quota += sums[at].quota;
        above.demand += sums[at].demand;
        above.allocation += sums[at].allocation;
    }
    if (all_accept)
        RC_ASSERT(std::abs(sums[0].allocation - std::min(cpus, sums[0].demand)) < slack);
}

PROPERTY(htcondor_every_freed_cpu_goes_to_a_group_below_its_allocation) {
    Queue queue = Queue::negotiated(
        "Group=DEFAULT AcceptSurplus=yes\nGroup=a Quota=12\nGroup=b Quota=8\nGroup=c Quota=4");
    for (const auto& [name, quota] : {std::pair{"a", 12}, std::pair{"b", 8}, std::pair{"c", 4}}) {
        const Index user = queue.member(name);
        add_usage(queue.cluster.tree, user, between(0, 3) * 1e7);
        queue.submit(user, 30);
        queue.submit(user, between(0, quota), {.state = JobState::running});
    }
    RC_ASSERT(queue.fill() == "12/8/4");
}

}  // namespace
}  // namespace fairway::dry_run::test

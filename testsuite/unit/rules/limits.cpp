// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/limits.hpp"

#include <deque>

#include "support/check.hpp"

namespace fairway::test {
namespace {

using std::chrono::minutes;

/// The account lab with ana and ben, a partition of 100 CPUs in a cluster of 200, and two QOS.
class LimitedSite {
public:
    static constexpr Index lab = 1;
    static constexpr Index ana = 2;
    static constexpr Index ben = 3;
    static constexpr Time now = from_epoch(1'800'000'000);

    Cluster cluster{
        .capacity = {.cpus = 200},
        .tree = {{},
                 {.parent = 0},
                 {.parent = lab, .is_user = true},
                 {.parent = lab, .is_user = true}},
        .names = {{.account = "root"}, {.account = "lab"}, {0, "lab", "ana"}, {0, "lab", "ben"}},
        .partitions = {{.name = "batch", .tres = {100, 0, 0, 0, 0}}},
        .qos = {{.name = "normal"}, {.name = "of_partition"}}};
    Qos& qos = cluster.qos[0];
    Qos& partition_qos = cluster.qos[1];
    LimitBook::Usages used;
    Enforcement enforcement = Enforcement::safe;

    LimitRequest request(std::uint64_t cpus, int time, Index user = ana) {
        if (!book_) book_.emplace(cluster, used, no_use_, enforcement, now);
        const Job job{.association = user,
                      .partition = 0,
                      .qos = 0,
                      .time_limit = minutes{time},
                      .tres = tres_.emplace_back(std::vector<std::uint64_t>{cpus, 0, 0, 1, cpus})};
        return book_->request_of(job, cluster.names[user].user, "lab");
    }

    std::optional<Breach> breach(std::uint64_t cpus, int time, Index user = ana,
                                 LimitStage stage = LimitStage::running) {
        const LimitRequest asked = request(cpus, time, user);
        const std::vector<Breach> all = book_->breaches(asked, stage, now);
        return all.empty() ? std::nullopt : std::optional{all.front()};
    }

    /// Lets a job in if it may, and says whether it did.
    bool admits(std::uint64_t cpus, int time, Index user = ana,
                LimitStage stage = LimitStage::running) {
        if (breach(cpus, time, user, stage)) return false;
        book_->enter(request(cpus, time, user), stage, now + minutes{time});
        return true;
    }

private:
    LimitBook::Usages no_use_;
    std::optional<LimitBook> book_;
    std::deque<std::vector<std::uint64_t>> tres_;
};

}  // namespace

SCENARIO(a_request_is_scaled_only_under_usage_factor_safe_but_a_running_job_always) {
    for (const bool safe : {false, true}) {
        LimitedSite site;
        site.qos.usage_factor = 2;
        site.qos.usage_factor_safe = safe;
        site.cluster.limits[site.lab].grp_tres_run_mins = {{"cpu", 100}};
        ck_assert(site.admits(1, 80) != safe);
        if (!safe) EXPECT_NEAR(site.breach(1, 1).value_or(Breach{}).held, 160, 0);
    }
}

SCENARIO(a_usage_factor_of_0_does_not_lift_running_minutes) {
    LimitedSite site;
    site.qos.usage_factor = 0;
    site.cluster.limits[site.lab].grp_tres_run_mins = {{"cpu", 100}};
    ck_assert(site.breach(1, 150).value_or(Breach{}).permanent);
    ck_assert(site.admits(1, 100) && site.admits(1, 100));
}

SCENARIO(limit_factor_multiplies_an_associations_limit) {
    LimitedSite site;
    site.qos.limit_factor = 2;
    site.cluster.limits[site.lab].grp_tres = {{"cpu", 4}};
    ck_assert(site.admits(6, 10));
    const Breach breach = site.breach(3, 10).value_or(Breach{});
    ck_assert(breach.limit == 8 && breach.held == 6 && breach.asked == 3 && !breach.permanent);
    ck_assert(!breach.owner.is_qos && breach.owner.position == site.lab);
}

SCENARIO(a_qos_limit_per_account_overrides_an_associations_max_jobs) {
    LimitedSite site;
    site.cluster.limits[site.ana].max_jobs = 1;
    site.qos.limits.max_jobs_per_account = 3;
    ck_assert(site.admits(1, 10) && site.admits(1, 10) && site.admits(1, 10, site.ben));
    ck_assert(!site.admits(1, 10));
}

SCENARIO(nothing_of_grp_wall_is_set_aside_for_running_jobs) {
    LimitedSite site;
    site.cluster.limits[site.lab].grp_wall = minutes{100};
    ck_assert(site.admits(1, 60) && site.admits(1, 60) && !site.admits(1, 101));
}

SCENARIO(without_safe_a_budget_holds_jobs_only_once_it_is_spent) {
    const auto admits = [](Enforcement enforcement, std::uint64_t spent, bool wall) {
        LimitedSite site;
        site.enforcement = enforcement;
        Limits& limits = site.cluster.limits[site.lab];
        if (wall) limits.grp_wall = minutes{1000};
        if (!wall) limits.grp_tres_mins = {{"cpu", 1000}};
        site.used[site.lab] = {.wall = minutes{spent}, .tres_mins = {spent, 0, 0, 0, 0}};
        return site.admits(1, 60);
    };
    for (const bool wall : {false, true}) {
        ck_assert(admits(Enforcement::limits, 999, wall) &&
                  !admits(Enforcement::limits, 1000, wall));
        ck_assert(admits(Enforcement::safe, 940, wall) && !admits(Enforcement::safe, 941, wall));
        ck_assert(admits(Enforcement::none, 5000, wall));
    }
}

SCENARIO(a_relative_qos_takes_percentages_of_its_partition_or_else_the_cluster) {
    LimitedSite site;
    site.qos.relative = site.partition_qos.relative = true;
    site.qos.limits.max_tres_per_job = site.partition_qos.limits.grp_tres = {{"cpu", 10}};
    site.cluster.partitions[0].qos = 1;
    EXPECT_NEAR(site.breach(11, 10).value_or(Breach{}).limit, 10, 0);

    LimitedSite without;
    without.qos = site.qos;
    EXPECT_NEAR(without.breach(21, 10).value_or(Breach{}).limit, 20, 0);
}

SCENARIO(the_partitions_qos_decides_unless_the_jobs_has_over_part_qos) {
    for (const bool over : {false, true}) {
        LimitedSite site;
        site.cluster.partitions[0].qos = 1;
        site.partition_qos.limits.max_wall = minutes{10};
        site.qos.limits.max_wall = minutes{20};
        site.qos.over_partition_qos = over;
        ck_assert(site.admits(1, 15) == over);
        ck_assert(site.request(1, 0).time_limit == minutes{over ? 20 : 10});
    }
}

SCENARIO(the_nearest_max_limit_is_inherited_and_counts_for_each_user) {
    LimitedSite site;
    site.cluster.limits[site.lab].max_jobs = 1;
    site.cluster.limits[site.ana].max_jobs = 2;
    ck_assert(site.admits(1, 10) && site.admits(1, 10) && !site.admits(1, 10));
    ck_assert(site.admits(1, 10, site.ben) && !site.admits(1, 10, site.ben));
}

SCENARIO(an_accrue_limit_of_the_jobs_qos_replaces_all_others) {
    LimitedSite site;
    site.cluster.partitions[0].qos = 1;
    site.partition_qos.limits.grp_jobs_accrue = site.cluster.limits[site.lab].grp_jobs_accrue = 1;
    site.qos.limits.max_jobs_accrue = 2;
    const auto accrues = [&] { return site.admits(1, 10, site.ana, LimitStage::accruing); };
    ck_assert(accrues() && accrues() && !accrues());
    ck_assert(site.admits(1, 10));
}

}  // namespace fairway::test

// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/factors.hpp"

#include <array>

#include "core/billing.hpp"
#include "support/check.hpp"

namespace fairway::test {
namespace {

constexpr Time noon = from_epoch(1'700'000'000);
constexpr JobContext thirty_two_nodes{.cluster_nodes = 32, .cluster_cpus = 32 * 104};

SCENARIO(size_terms_that_a_site_published) {
    const auto term = [](std::uint32_t cpus) {
        return weighted_terms({.cpus = cpus}, thirty_two_nodes, {.weights = {.size = 500}}, noon)
            .size;
    };
    EXPECT_NEAR(term(1), 7.89, 0.0051);
    EXPECT_NEAR(term(52), 11.72, 0.0051);
    EXPECT_NEAR(term(104), 15.63, 0.0051);
}

SCENARIO(size_can_favour_small_or_short_jobs) {
    Job job{.cpus = 8 * 104, .nodes = 8, .time_limit = std::chrono::minutes{10}};
    EXPECT_NEAR(size_factor(job, thirty_two_nodes, {.favor_small = true}), 0.75, 1e-15);
    const Settings by_time{.flags = {.small_relative_to_time = true}};
    EXPECT_NEAR(size_factor(job, thirty_two_nodes, by_time), 0.025, 1e-15);
    job.time_limit = Seconds{0};
    JobContext context = thirty_two_nodes;
    context.partition_max_time = std::chrono::minutes{100};
    EXPECT_NEAR(size_factor(job, context, by_time), 0.0025, 1e-15);
    EXPECT_NEAR(size_factor(job, {}, {}), 0.0, 0.0);
}

SCENARIO(age_grows_evenly_up_to_its_maximum) {
    const auto after = [](int days) {
        return age_factor({.accrue = noon}, {.max_age = std::chrono::days{8}},
                          noon + std::chrono::days{days});
    };
    EXPECT_NEAR(after(-1), 0.0, 0.0);
    EXPECT_NEAR(after(2), 0.25, 0.0);
    EXPECT_NEAR(after(8), 1.0, 0.0);
    EXPECT_NEAR(after(80), 1.0, 0.0);
    EXPECT_NEAR(age_factor({}, {}, noon), 0.0, 0.0);
    EXPECT_NEAR(age_factor({.accrue = noon}, {.max_age = Seconds{0}}, noon), 1.0, 0.0);
}

SCENARIO(ratings_are_over_the_highest_unless_a_flag_says_otherwise) {
    const Cluster cluster{.tree = {{.priority = 8}, {.parent = 0, .priority = 2}},
                          .partitions = {{.job_factor = 5}, {.job_factor = 10}},
                          .qos = {{.priority = 30}, {.priority = 40}}};
    const Standings standings{.rows = {{}, {.job_factor = 0.125}}};
    const Job job{.association = 1, .partition = 0, .qos = 0};
    const JobContext context = JobContexts{cluster, standings}(job);
    Settings settings{
        .weights = {.association = 100, .fair_share = 800, .partition = 10, .qos = 4}};
    EXPECT_NEAR(weighted_terms(job, context, settings, noon).sum(), 25.0 + 100 + 5 + 3, 0.0);
    settings.flags = {
        .normalise_association = false, .normalise_partition = false, .normalise_qos = false};
    EXPECT_NEAR(weighted_terms(job, context, settings, noon).sum(), 200.0 + 100 + 50 + 120, 0.0);
}

SCENARIO(tres_count_as_parts_of_the_partition) {
    const std::array<std::uint64_t, 3> asked{4, 1000, 7};
    const std::array<std::uint64_t, 3> held{16, 8000, 0};
    Settings settings{.weights = {.tres = {100, 80, 1, 5}}};
    const auto term = [&] {
        return weighted_terms({.tres = asked}, {.partition_tres = held}, settings, noon).tres;
    };
    EXPECT_NEAR(term(), 35.0, 0.0);
    settings.flags.normalise_tres = false;
    EXPECT_NEAR(term(), 80407.0, 0.0);
}

SCENARIO(nice_and_site_move_a_priority_but_never_hold_a_job) {
    const auto priority = [](std::int32_t nice, std::int32_t site) {
        return as_priority(weighted_terms({.nice = nice, .site = site}, {.fair_share = 0.5},
                                          {.weights = {.fair_share = 1001}}, noon)
                               .sum());
    };
    ck_assert_uint_eq(priority(0, 0), 500);
    ck_assert_uint_eq(priority(100, 7), 407);
    ck_assert_uint_eq(priority(-100, -7), 593);
    ck_assert_uint_eq(priority(2'147'483'645, -2'147'483'645), 1);
}

SCENARIO(priorities_saturate_at_32_bits) {
    const Settings settings{.weights = {.fair_share = 0xffffffff, .qos = 0xffffffff}};
    const auto priority = [&](double factor) {
        const JobContext context{.fair_share = factor, .qos = {1, factor}};
        return as_priority(weighted_terms({}, context, settings, noon).sum());
    };
    ck_assert_uint_eq(priority(0.25), 0x7fffffff);
    ck_assert_uint_eq(priority(1), 0xffffffff);
    ck_assert_uint_eq(as_priority(std::nan("")), 1);
}

SCENARIO(one_cpu_with_64_gigabytes_is_billed_16) {
    Cluster cluster{.partitions = {{.billing_weights = {1.0, 0.25 / 1024}}, {}},
                    .qos = {{.usage_factor = 0}, {.usage_factor = 2}}};
    cluster.settings.flags.billing = BillingRule::max_tres;
    const std::array<std::uint64_t, 5> tres{1, 65536, 0, 1, 0};
    EXPECT_NEAR(billing_rate(cluster, 0, no_index, tres), 16.0, 0.0);
    EXPECT_NEAR(billing_rate(cluster, 0, 0, tres), 0.0, 0.0);
    EXPECT_NEAR(billing_rate(cluster, 0, 1, tres), 32.0, 0.0);
    EXPECT_NEAR(billing_rate(cluster, 1, no_index, tres), 1.0, 0.0);
}

SCENARIO(each_billing_rule_treats_gpus_and_licences_its_own_way) {
    Cluster cluster{.partitions = {{.billing_weights = {1, 0.001, 0, 0, 9, 10, 100}}}};
    cluster.tres.insert(cluster.tres.end(), {"gres/gpu", "license/solver"});
    const std::array<std::uint64_t, 7> tres{4, 8000, 0, 1, 77, 2, 1};
    const auto rate = [&](BillingRule rule) {
        cluster.settings.flags.billing = rule;
        return billing_rate(cluster, 0, tres);
    };
    EXPECT_NEAR(rate(BillingRule::sum), 4.0 + 8 + 20 + 100, 1e-12);
    EXPECT_NEAR(rate(BillingRule::max_tres), 20.0 + 100, 1e-12);
    EXPECT_NEAR(rate(BillingRule::max_tres_plus_gres), 8.0 + 20 + 100, 1e-12);
}

}  // namespace
}  // namespace fairway::test

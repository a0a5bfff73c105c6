// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/multifactor/rank/multifactor.hpp"

#include "../dry_run/queue.hpp"

namespace fairway::dry_run::test {
namespace {

std::string split_by_shares(Algorithm algorithm, std::initializer_list<std::uint32_t> shares) {
    Queue queue = Queue::interleaved(algorithm);
    for (const std::uint32_t own : shares) queue.submit(queue.member("lab", own), 30);
    return queue.fill();
}

SCENARIO(interleave_fills_idle_cpus_in_proportion_to_shares) {
    for (const Algorithm algorithm :
         {Algorithm::fair_tree, Algorithm::classic, Algorithm::depth_oblivious}) {
        expect_text(split_by_shares(algorithm, {1, 1}), "12/12");
        expect_text(split_by_shares(algorithm, {3, 1}), "18/6");
        expect_text(split_by_shares(algorithm, {3, 2, 1}), "12/8/4");
        expect_text(split_by_shares(algorithm, {0, 1}), "0/24");
    }
}

SCENARIO(interleave_gives_an_account_no_more_for_having_more_users) {
    Queue queue = Queue::interleaved();
    const Index large = queue.account("large");
    for (const char* name : {"a", "b", "c"}) queue.submit(queue.user(name, large), 30);
    queue.submit(queue.member("small"), 30);
    expect_text(queue.fill(), "4/4/4/12");
}

SCENARIO(interleave_lets_users_with_their_parents_shares_take_turns) {
    Queue queue = Queue::interleaved();
    const Index lab = queue.account("lab");
    for (const char* name : {"a", "b"}) queue.submit(queue.user(name, lab, parent_shares), 3);
    expect_text(queue.initials(), "ababab");
}

SCENARIO(interleave_gives_the_kth_of_n_jobs_one_less_k_over_n) {
    Queue queue = Queue::interleaved();
    queue.cluster.settings.weights.fair_share = 1000;
    queue.submit(queue.member("ann"), 3);
    queue.submit(queue.member("bob"), 2);
    queue.submit(queue.member("cy"), 7, {.state = JobState::blocked});
    double expected = 1000;
    for (const Job& job : queue.order()) {
        EXPECT_NEAR(queue.score(job).terms.fair_share, expected, 1e-9);
        expected -= 200;
    }
    expect_contains(queue.explain(queue.jobs[1]).terms.at(0).cause, "2 of 5 jobs ahead");
}

SCENARIO(interleave_adds_the_other_factors_as_usual) {
    Queue queue = Queue::interleaved();
    queue.cluster.settings.weights = {.age = 700, .fair_share = 100};
    queue.submit(queue.member("ann"), 1);
    const Job old =
        queue.submit(queue.member("bob"), 1, {.nice = 7, .accrue = queue.now - hours{24}});
    queue.rank();
    ck_assert_uint_eq(queue.priority(old), 50 + 100 - 7);
}

SCENARIO(interleave_counts_width_time_limit_history_and_what_running_jobs_have_left) {
    const auto against_plain_jobs = [](auto prepare) {
        Queue queue = Queue::interleaved();
        const Index ann = queue.member("ann");
        prepare(queue, ann);
        queue.submit(queue.member("bob"), 6);
        return queue.initials();
    };
    expect_text(
        against_plain_jobs([](Queue& queue, Index ann) { queue.submit(ann, 2, {.cpus = 4}); }),
        "abbbbabb");
    expect_text(against_plain_jobs([](Queue& queue, Index ann) {
                    queue.submit(ann, 2, {.time_limit = hours{3}});
                }),
                "abbbabbb");
    expect_text(against_plain_jobs([](Queue& queue, Index ann) {
                    add_usage(queue.cluster.tree, ann, 2.5 * 3600);
                    queue.submit(ann, 2);
                }),
                "bbbababb");
    expect_text(against_plain_jobs([](Queue& queue, Index ann) {
                    queue.submit(ann, 1,
                                 {.state = JobState::running,
                                  .start = queue.now - hours{8},
                                  .time_limit = hours{10}});
                    queue.submit(ann, 2);
                }),
                "bbababbb");
    expect_text(against_plain_jobs([](Queue& queue, Index ann) {
                    queue.submit(ann, 1, {.tasks = 4});
                    queue.submit(ann, 1);
                }),
                "abbbbabb");
}

SCENARIO(interleave_assumes_the_partitions_time_or_a_day) {
    Cluster cluster{.partitions = {{.default_time = hours{2}, .max_time = hours{5}},
                                   {.max_time = hours{5}},
                                   {}}};
    const auto charged = [&](Index partition, Seconds limit) {
        return multifactor::expected_usage(
            {.partition = partition, .time_limit = limit, .billing = 2}, cluster, no_time);
    };
    EXPECT_NEAR(charged(0, hours{1}), 2 * 3600, 0);
    EXPECT_NEAR(charged(0, Seconds{0}), 4 * 3600, 0);
    EXPECT_NEAR(charged(1, Seconds{0}), 10 * 3600, 0);
    EXPECT_NEAR(charged(2, unlimited_time), 48 * 3600, 0);
}

SCENARIO(interleave_does_not_bury_a_job_behind_its_users_backlog_in_another_partition) {
    Queue queue = Queue::interleaved();
    queue.cluster.partitions.resize(2);
    const Index ann = queue.member("ann");
    queue.submit(ann, 20, {.partition = 0});
    const Job other = queue.submit(ann, 1, {.partition = 1});
    ck_assert_uint_eq(queue.order().at(1).id, other.id);
}

/// The slow way: fair share is worked out afresh for every job.
PROPERTY(interleave_always_takes_a_job_of_the_association_that_fair_share_ranks_best) {
    Queue queue = Queue::interleaved(static_cast<Algorithm>(between(0, 2)));
    ShareTree& tree = queue.cluster.tree;
    const auto shares = [] { return static_cast<std::uint32_t>(between(1, 9)); };
    const int accounts = between(0, 5);
    for (int at = 0; at < accounts; ++at) {
        queue.account("lab", static_cast<Index>(between(0, at)),
                      between(0, 4) == 0 ? parent_shares : shares());
    }
    for (int count = between(1, 7); count > 0; --count) {
        const Index user = queue.user("ann", static_cast<Index>(between(0, accounts)), shares());
        // Never a tie, which Fair Tree would settle by merging accounts.
        add_usage(tree, user, between(0, 9) * 3000 + 100 * std::sqrt(count + 0.5));
        queue.submit(user, between(1, 5), {.cpus = static_cast<std::uint32_t>(between(1, 4))});
    }
    const std::vector<Job> order = queue.order();
    for (auto job = order.begin(); job != order.end(); ++job) {
        const Standings now = fair_share(tree, queue.cluster.settings);
        for (auto later = job; later != order.end(); ++later) {
            RC_ASSERT(now.rows[job->association].job_factor >=
                      now.rows[later->association].job_factor * (1 - 1e-6));
        }
        add_usage(tree, job->association, job->cpus * 3600.0);
    }
}

}  // namespace
}  // namespace fairway::dry_run::test

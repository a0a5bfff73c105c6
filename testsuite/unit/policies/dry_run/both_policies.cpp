// SPDX-License-Identifier: GPL-2.0-or-later
#include <numeric>
#include <random>
#include <set>

#include "engine/dry_run/index_map.hpp"
#include "engine/dry_run/tournament.hpp"
#include "queue.hpp"

namespace fairway::dry_run::test {
namespace {

/// Any tree, groups and jobs, under either policy.
Queue random_queue() {
    const auto yes_or_no = [] { return between(0, 1) == 1 ? "yes" : "no"; };
    const auto shares = [] {
        return *rc::gen::element<std::uint32_t>(0, 1, 1, 2, 50, parent_shares);
    };
    const int accounts = between(0, 5);
    std::string conf = std::string{"Oversubscription="} + yes_or_no() + "\nUser=u1 Floor=3\n";
    conf += "User=u2 Ceiling=2\n";
    std::vector<int> parents;
    for (int at = 1; at <= accounts; ++at) {
        parents.push_back(between(0, at - 1));
        conf += "Group=g" + std::to_string(at) +
                (parents.back() > 0 ? " Parent=g" + std::to_string(parents.back()) : "") +
                (between(0, 1) == 1 ? " Quota=" : " DynamicQuota=0.") +
                std::to_string(between(0, 9)) + " AcceptSurplus=" + yes_or_no() +
                " Autoregroup=" + yes_or_no() + "\n";
    }
    const int kind = between(0, 5);
    Queue queue =
        kind < 3 ? Queue::interleaved(static_cast<Algorithm>(kind)) : Queue::negotiated(conf);
    for (const int parent : parents) {
        queue.account("g" + std::to_string(queue.cluster.tree.size()), static_cast<Index>(parent),
                      shares());
    }
    for (int count = between(1, 6); count > 0; --count) {
        const Index user = queue.user("u" + std::to_string(count),
                                      static_cast<Index>(between(0, accounts)), shares());
        add_usage(queue.cluster.tree, user, between(0, 2) * 40'000);
        for (int kinds = between(0, 4); kinds > 0; --kinds) {
            queue.submit(between(0, 9) == 0 ? no_index : user, between(1, 4),
                         {.state = static_cast<JobState>(between(0, 2)),
                          .cpus = static_cast<std::uint32_t>(between(1, 8)),
                          .tasks = *rc::gen::element<std::uint32_t>(1, 1, 1, 5, 4'000'000)});
        }
    }
    return queue;
}

std::vector<std::uint32_t> ids_of(const std::vector<Job>& jobs) {
    std::vector<std::uint32_t> ids;
    ids.reserve(jobs.size());
    for (const Job& job : jobs) ids.push_back(job.id);
    return ids;
}

PROPERTY(dry_runs_give_each_eligible_job_a_priority_of_its_own_that_its_terms_add_up_to) {
    Queue queue = random_queue();
    std::set<std::uint32_t> seen;
    for (const Job& job : queue.order()) {
        RC_ASSERT(seen.insert(queue.priority(job)).second);
        const Explanation explained = queue.explain(job);
        double sum = 0;
        for (const Term& term : explained.terms) sum += term.points;
        RC_ASSERT(explained.priority == queue.priority(job));
        RC_ASSERT(std::abs(sum - explained.priority) <= 1);
    }
}

PROPERTY(dry_runs_do_not_depend_on_the_order_of_the_job_list) {
    Queue queue = random_queue();
    const auto eligible = ids_of(queue.order());
    const auto blocked = ids_of(queue.order(JobState::blocked));
    std::shuffle(queue.jobs.begin(), queue.jobs.end(),
                 std::mt19937{static_cast<unsigned>(between(0, 1000))});
    RC_ASSERT(ids_of(queue.order()) == eligible);
    RC_ASSERT(ids_of(queue.order(JobState::blocked)) == blocked);
}

PROPERTY(blocked_jobs_delay_nobody_and_keep_the_order_that_they_would_have_if_free) {
    Queue queue = random_queue();
    Queue without = queue;
    std::erase_if(without.jobs, [](const Job& job) { return job.state == JobState::blocked; });
    RC_ASSERT(ids_of(queue.order()) == ids_of(without.order()));

    const auto blocked = ids_of(queue.order(JobState::blocked));
    for (Job& job : queue.jobs) {
        if (job.state == JobState::blocked) job.state = JobState::eligible;
    }
    auto freed = ids_of(queue.order());
    std::erase_if(freed,
                  [&](auto id) { return std::count(blocked.begin(), blocked.end(), id) == 0; });
    RC_ASSERT(freed == blocked);
}

SCENARIO(users_behind_one_limit_take_turns) {
    for (Queue queue : {Queue::interleaved(), Queue::negotiated("Group=lab Quota=2")}) {
        const Index lab = queue.account("lab");
        queue.submit(queue.user("cy", lab), 2, {.state = JobState::running});
        for (const char* name : {"ann", "bob"}) {
            queue.submit(queue.user(name, lab), 3, {.state = JobState::blocked});
        }
        expect_text(queue.initials(JobState::blocked), "ababab");
        expect_contains(queue.explain(queue.jobs.back()).notes.front() +
                            queue.explain(queue.jobs.back()).notes.back(),
                        "not free to start");
    }
}

SCENARIO(a_job_submitted_since_the_ranking_joins_its_users_last) {
    for (Queue queue : {Queue::interleaved(), Queue::negotiated("")}) {
        const Index ann = queue.member("ann");
        const Job last = queue.submit(ann, 2);
        queue.submit(queue.member("bob"), 30);
        queue.rank();
        ck_assert_uint_eq(queue.priority(queue.submit(ann, 1)), queue.priority(last));
    }
}

PROPERTY(a_tournament_names_the_lowest_key_and_of_equals_the_lowest_seat) {
    const int seats = between(1, 20);
    Tournament tournament{static_cast<std::size_t>(seats)};
    std::map<Index, double> keys;
    for (int step = 0; step < 60; ++step) {
        const auto seat = static_cast<Index>(between(0, seats - 1));
        if (between(0, 3) == 0) {
            tournament.vacate(seat);
            keys.erase(seat);
        } else {
            keys[seat] = *rc::gen::element(-HUGE_VAL, -2.5, -0.0, 0.0, 1e-300, 7.0, HUGE_VAL);
            tournament.set(seat, keys[seat]);
        }
        RC_ASSERT(tournament.empty() == keys.empty());
        const auto lowest = std::min_element(keys.begin(), keys.end(), [](auto left, auto right) {
            return left.second < right.second;
        });
        RC_ASSERT(keys.empty() || tournament.winner() == lowest->first);
    }
}

PROPERTY(an_index_map_holds_what_a_standard_map_holds) {
    IndexMap map;
    std::map<std::uint32_t, Index> expected;
    const auto stride = *rc::gen::element<std::uint32_t>(1, 8, 1U << 20, no_index);
    for (Index value = 0; value < 100; ++value) {
        const std::uint32_t key = stride * static_cast<std::uint32_t>(between(0, 200));
        RC_ASSERT(map.find(key) == (expected.contains(key) ? expected[key] : no_index));
        map.set(key, expected[key] = value);
    }
    for (const auto& [key, value] : expected) RC_ASSERT(map.find(key) == value);
}

}  // namespace
}  // namespace fairway::dry_run::test

// SPDX-License-Identifier: GPL-2.0-or-later
#include <string>

#include "rules/queue_order.hpp"
#include "support/check.hpp"

namespace fairway::test {
namespace {

/// The QOS urgent preempts normal, and the partition fast has the higher tier.
Snapshot preempting_site() {
    Snapshot snapshot{.taken = from_epoch(1000)};
    snapshot.cluster.partitions = {{.name = "batch"}, {.name = "fast", .tier = 5}};
    snapshot.cluster.qos = {{.name = "normal"}, {.name = "urgent", .preempts = {"normal"}}};
    snapshot.queue_rules.preemption = Preemption::qos;
    return snapshot;
}

JobRecord& add_pending(Snapshot& snapshot, std::uint32_t priority, Index partition = 0,
                       Index qos = 0) {
    JobRecord& job = snapshot.jobs.emplace_back();
    job.job.id = static_cast<std::uint32_t>(snapshot.jobs.size());
    job.priority = priority;
    job.placements = {{partition, qos, priority}};
    return job;
}

std::string order_of(const Snapshot& snapshot) {
    const QueueOrder order{snapshot};
    std::string ids;
    for (const QueueEntry& entry : order.entries()) ids += std::to_string(entry.job->job.id);
    return ids;
}

}  // namespace

SCENARIO(under_preempt_mode_priority_only_a_preemptor_of_higher_priority_goes_first) {
    Snapshot site = preempting_site();
    add_pending(site, 20, 1);
    add_pending(site, 10, 0, 1);
    add_pending(site, 30, 0, 1);
    expect_text(order_of(site), "321");
    site.cluster.qos[1].preempts_by_priority = true;
    expect_text(order_of(site), "312");
    site.cluster.qos[1].preempts_by_priority = false;
    site.config = {{"PreemptMode", "PRIORITY,REQUEUE"}};
    expect_text(order_of(site), "312");
}

SCENARIO(a_magnetic_reservation_puts_the_jobs_that_may_use_it_first) {
    Snapshot site = preempting_site();
    add_pending(site, 20).user = "ana";
    add_pending(site, 10).user = "ben";
    const auto with = [&](const Reservation& reservation) {
        site.reservations = {{reservation}};
        return order_of(site);
    };
    expect_text(with({.users = {"ben"}}), "12");
    expect_text(with({.users = {"ben"}, .magnetic = true}), "21");
    expect_text(with({.users = {"-ana"}, .magnetic = true}), "21");
    expect_text(with({.users = {"ben"}, .accounts = {"gym"}, .magnetic = true}), "12");
    expect_text(with({.start = from_epoch(2000), .users = {"ben"}, .magnetic = true}), "12");

    site.cluster.partitions.resize(2);
    site.nodes = {{{.name = "n1", .partitions = {0}}, {.name = "n2", .partitions = {1}}}};
    for (JobRecord& job : site.jobs) job.placements.front().partition = 0;
    expect_text(with({.nodes = "n1", .users = {"ben"}, .magnetic = true}), "21");
    expect_text(with({.nodes = "n2", .users = {"ben"}, .magnetic = true}), "12");
    site.jobs.back().job.nodes = 2;
    expect_text(with({.nodes = "n[1-2]", .users = {"ben"}, .magnetic = true}), "12");
}

SCENARIO(a_job_with_one_partition_and_several_qos_is_sorted_by_its_one_priority) {
    Snapshot site = preempting_site();
    site.queue_rules.preemption = Preemption::none;
    add_pending(site, 20);
    add_pending(site, 30).placements.push_back({0, 1, 10});
    expect_text(order_of(site), "221");
}

SCENARIO(a_job_is_eligible_unless_it_is_itself_kept_from_starting) {
    Snapshot site = preempting_site();
    for (const char* reason :
         {"Priority", "PartitionDown", "PartitionTimeLimit", "QOSGrpCpuLimit"}) {
        add_pending(site, 10).reason = reason;
    }
    add_pending(site, 10).dependency = "afterok:1(unfulfilled)";
    add_pending(site, 10).job.eligible = from_epoch(2000);
    add_pending(site, 0);
    derive_job_states(site);
    std::string states;
    for (const JobRecord& job : site.jobs)
        states += job.job.state == JobState::eligible ? 'e' : 'b';
    expect_text(states, "eebbbbb");
}

SCENARIO(an_arrays_throttle_counts_its_running_tasks) {
    Job job{.tasks = 10};
    set_eligibility(job, WaitKind::turn, 5, 2);
    ck_assert(job.state == JobState::eligible && job.tasks == 3);
    set_eligibility(job, WaitKind::turn, 5, 5);
    ck_assert(job.state == JobState::blocked && job.tasks == 1);
}

}  // namespace fairway::test

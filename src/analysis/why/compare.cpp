// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/why/rivals/lead.hpp"
#include "analysis/why/rivals/rivals.hpp"
#include "analysis/why/user/user.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

using EntryPair = std::pair<const QueueEntry*, const QueueEntry*>;

EntryPair entries_to_compare(const QueueOrder& queue, const JobRecord& first,
                             const JobRecord& second) {
    std::vector<const QueueEntry*> own;
    std::vector<const QueueEntry*> others;
    for (const QueueEntry& entry : queue.entries()) {
        if (entry.job == &first) own.push_back(&entry);
        if (entry.job == &second) others.push_back(&entry);
    }
    for (const QueueEntry* a : own) {
        for (const QueueEntry* b : others) {
            if (a->placement->partition == b->placement->partition) return {a, b};
        }
    }
    return {own.empty() ? nullptr : own.front(), others.empty() ? nullptr : others.front()};
}

std::string ground_of(const Cluster& cluster, Decider decider, const QueueEntry& leader,
                      const QueueEntry& follower, Preemption preemption) {
    const auto partition = [&](const QueueEntry& e) {
        return partition_name(cluster, e.placement->partition);
    };
    switch (decider) {
        case Decider::expedited: return "it was requeued as expedited";
        case Decider::preemption:
            if (preemption != Preemption::qos) {
                return fmt::format("its partition {} may preempt {}", partition(leader),
                                   partition(follower));
            }
            return fmt::format("its QOS {} may preempt {}",
                               qos_name(cluster, leader.placement->qos),
                               qos_name(cluster, follower.placement->qos));
        case Decider::reservation: return "it has a reservation";
        case Decider::tier:
            return fmt::format("its partition {} has PriorityTier {}, and {} has {}",
                               partition(leader), leader.tier, partition(follower), follower.tier);
        case Decider::priority:
            return fmt::format("its priority is {} against {}", grouped(leader.priority),
                               grouped(follower.priority));
        case Decider::submit_time: return "their priorities are equal, and it was submitted first";
        case Decider::job_id: break;
    }
    return "their priorities and submit times are equal, and its id is lower";
}

/// Where fair share gives the leader points, says why.
void add_fair_share_cause(const Inquiry& inquiry, const JobAnswer& leader,
                          const JobAnswer& follower, const std::vector<TermDifference>& differences,
                          Answer& answer) {
    const Index better = leader.job->job.association;
    const Index worse = follower.job->job.association;
    const bool counts = std::ranges::any_of(
        differences, [](auto& d) { return d.kind == TermKind::fair_share && d.lead() >= 1; });
    if (!counts || !inquiry.traits().adds_factors) return;
    const Cluster& cluster = inquiry.cluster;
    const Index pool = cluster.pool_of(leader.entry->placement->partition);
    if (const Index other = cluster.pool_of(follower.entry->placement->partition); other != pool) {
        answer.add(fmt::format(
            "Its fair-share term comes from the usage{}, and that of job {} from the usage{}.",
            in_pool(cluster, pool), job_label(*follower.job), in_pool(cluster, other)));
        return;
    }
    if (inquiry.settings.parameters.interleave) {
        answer.add(
            "With interleave, the fair-share term also counts the work ranked ahead of a job.");
        return;
    }
    if (better == no_index || worse == no_index || !inquiry.cluster.tree[better].is_user ||
        !inquiry.cluster.tree[worse].is_user) {
        return;
    }
    const auto compared = [&](const Inquiry& among) {
        const auto standing = [&](Index at) { return explain_user(among, {at}).standings.front(); };
        return compare_standings(among, standing(worse), standing(better)).verdict;
    };
    answer.add(cluster.pools.empty() ? compared(inquiry)
                                     : compared(Inquiry{view_of_pool(inquiry.snapshot, pool)}));
}

std::string never_turns_sentence(const Inquiry& inquiry, Charges charges,
                                 const std::string& behind) {
    if (charges == Charges::left_out) {
        return fmt::format(
            "Age does not put job {} ahead, but what running jobs are charged may; that cannot be "
            "followed here.",
            behind);
    }
    std::string_view rest;
    if (inquiry.traits().follows_queue) {
        rest = ", but the order is redone as jobs come and go";
    } else if (charges != Charges::none) {
        rest = ", even with what the running jobs are charged; later jobs can change that";
    }
    return fmt::format("Waiting alone never puts job {} ahead{}.", behind, rest);
}

void explain_lead(const Inquiry& inquiry, Decider decider, const JobAnswer& leader,
                  const JobAnswer& follower, ComparisonAnswer& answer) {
    const std::string behind = job_label(*follower.job);
    if (decider < Decider::priority) {
        answer.add(fmt::format("That comes before priority ({} against {}), so no wait turns it.",
                               grouped(leader.breakdown.priority),
                               grouped(follower.breakdown.priority)));
        return;
    }
    const auto differences = term_differences(leader.breakdown.terms, follower.breakdown.terms);
    const double lead =
        static_cast<double>(leader.breakdown.priority) - follower.breakdown.priority;
    if (const std::string_view order = report_traits(inquiry.settings).orders_by; !order.empty()) {
        answer.add(fmt::format("policy={} orders jobs by {}.", inquiry.policy_name(), order));
    } else if (lead > 0) {
        answer.add(lead_sentence("It", lead, differences));
    }
    add_fair_share_cause(inquiry, leader, follower, differences, answer);

    const auto turn = lead_turn(inquiry, *follower.entry, {&leader.entry, 1});
    if (!turn) return;
    answer.turns_after = turn->after;
    answer.add(turn->after ? turn_sentence(*turn, "job " + behind + " goes ahead")
                           : never_turns_sentence(inquiry, turn->charges, behind));
}

}  // namespace

ComparisonAnswer compare_jobs(const Inquiry& inquiry, const JobRecord& first,
                              const JobRecord& second, const when::Start& first_start,
                              const when::Start& second_start) {
    const auto [own, other] = entries_to_compare(inquiry.queue, first, second);
    ComparisonAnswer answer;
    answer.first = explain_job(inquiry, first, own, {}, &first_start);
    answer.second = explain_job(inquiry, second, other, {}, &second_start);
    if (own == nullptr || other == nullptr || own->wait == WaitKind::held ||
        other->wait == WaitKind::held) {
        answer.verdict = answer.first.verdict + " " + answer.second.verdict;
        if (own == nullptr || other == nullptr) {
            answer.add(
                "A job can start before one that is ahead of it, if it fits a gap and delays no "
                "one.");
        }
        return answer;
    }
    const Precedence precedence = inquiry.queue.precedence(*own, *other);
    answer.precedence = precedence;
    answer.differences =
        term_differences(answer.first.breakdown.terms, answer.second.breakdown.terms);
    const JobAnswer& leader = precedence.first_leads ? answer.first : answer.second;
    const JobAnswer& follower = precedence.first_leads ? answer.second : answer.first;

    std::string obstacles;
    for (const JobAnswer* job : {&answer.first, &answer.second}) {
        if (job->stuck) obstacles += job->verdict + " ";
    }
    answer.verdict =
        fmt::format("{}{} {} is ahead of job {}: {}.", obstacles,
                    obstacles.empty() ? "Job" : "Apart from that, job", job_label(*leader.job),
                    job_label(*follower.job),
                    ground_of(inquiry.cluster, precedence.decider, *leader.entry, *follower.entry,
                              inquiry.snapshot.queue_rules.preemption));
    explain_lead(inquiry, precedence.decider, leader, follower, answer);
    if (!inquiry.queue.compete(*own, *other)) {
        answer.add("Their partitions share no node, so neither delays the other.");
    } else if (!Rivals{inquiry}.share_nodes(*own, *other)) {
        answer.add("They can use no node in common, so neither delays the other.");
    }
    return answer;
}

}  // namespace fairway::why

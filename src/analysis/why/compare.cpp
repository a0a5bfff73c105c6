// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/why/user/user.hpp"
#include "base/duration.hpp"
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

/// The priority after `wait` more, if nothing but time changes.
double priority_after(const Inquiry& inquiry, const QueueEntry& entry, Seconds wait) {
    if (entry.job->fixed_priority) return entry.priority;
    const Job job = entry.job->view(*entry.placement);

    const auto at = [&](Time time) -> double {
        const Score score = inquiry.score(job, time);
        return inquiry.traits().adds_factors ? score.terms.age : score.priority;
    };
    return entry.priority + (at(inquiry.snapshot.taken + wait) - at(inquiry.snapshot.taken));
}

std::optional<Seconds> time_to_overtake(const Inquiry& inquiry, const QueueEntry& leader,
                                        const QueueEntry& follower) {
    // Whole priorities can differ by one for a moment, from rounding alone.
    const auto is_ahead = [&](Seconds wait) {
        return priority_after(inquiry, follower, wait) >= priority_after(inquiry, leader, wait) + 1;
    };
    const Seconds horizon = 2 * std::max<Seconds>(inquiry.settings.max_age, std::chrono::days{365});
    Seconds behind{0};
    Seconds ahead{1};
    for (; !is_ahead(ahead); ahead += ahead / 8 + Seconds{1}) {
        if (ahead > horizon) return std::nullopt;
        behind = ahead;
    }
    while (ahead - behind > Seconds{1}) {
        const Seconds middle = (ahead + behind) / 2;
        (is_ahead(middle) ? ahead : behind) = middle;
    }
    return ahead;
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
    if (inquiry.settings.parameters.interleave) {
        answer.add(
            "With interleave, the fair-share term also counts the work ranked ahead of a job.");
        return;
    }
    if (better == no_index || worse == no_index || !inquiry.cluster.tree[better].is_user ||
        !inquiry.cluster.tree[worse].is_user) {
        return;
    }
    const auto standing = [&](Index at) { return explain_user(inquiry, {at}).standings.front(); };
    answer.add(compare_standings(inquiry, standing(worse), standing(better)).verdict);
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

    const Traits traits = inquiry.traits();
    if (!inquiry.snapshot.has_tables || runs_basic(inquiry.snapshot)) return;
    if (!traits.adds_factors || !inquiry.lacks_database()) {
        answer.turns_after = time_to_overtake(inquiry, *leader.entry, *follower.entry);
    }
    if (answer.turns_after) {
        answer.add(
            fmt::format("If both keep waiting and nothing else changes, job {} goes ahead in {}.",
                        behind, in_words(*answer.turns_after)));
    } else {
        answer.add(fmt::format(
            "Waiting alone never puts job {} ahead{}.", behind,
            traits.follows_queue ? ", but the order is redone as jobs come and go" : ""));
    }
}

}  // namespace

ComparisonAnswer compare_jobs(const Inquiry& inquiry, const JobRecord& first,
                              const JobRecord& second) {
    const auto [own, other] = entries_to_compare(inquiry.queue, first, second);
    ComparisonAnswer answer;
    answer.first = explain_job(inquiry, first, own);
    answer.second = explain_job(inquiry, second, other);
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
    }
    return answer;
}

}  // namespace fairway::why

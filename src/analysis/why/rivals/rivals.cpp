// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/rivals/rivals.hpp"

#include <optional>
#include <unordered_set>

#include "rules/time_limit.hpp"

namespace fairway::why {
namespace {

std::uint32_t whole_job_id(const JobRecord& job) {
    return job.het_id != 0 ? job.het_id : job.job.id;
}

}  // namespace

Rivals::Place& Rivals::place_of(const QueueEntry& entry) {
    places_.resize(inquiry_.queue.length());
    Place& place = places_[entry.position - 1];
    if (!place.examined && !inquiry_.finder.is_stuck(*entry.job, *entry.placement)) {
        place.group = group_of(entry);
    }
    place.examined = true;
    return place;
}

Index Rivals::group_of(const QueueEntry& entry) {
    const Fit& fit = inquiry_.finder.fit(*entry.job, *entry.placement);
    const auto [known, is_new] = by_fit_.try_emplace(&fit);
    if (!is_new) return known->second;
    std::vector<std::pair<Index, std::uint32_t>> runs;
    if (fit.verdict == FitVerdict::fits) {
        for (const NodeRun& run : fit.open) runs.emplace_back(run.first, run.count);
    }
    const auto [group, is_first] = by_nodes_.try_emplace(
        {entry.placement->partition, std::move(runs)}, static_cast<Index>(groups_.size()));
    if (is_first) groups_.push_back(&fit);
    return known->second = group->second;
}

void Rivals::for_each_rival(const QueueEntry& entry, std::uint32_t count, auto visit) {
    const Fit& own = inquiry_.finder.fit(*entry.job, *entry.placement);
    std::vector<std::optional<bool>> competes;
    std::unordered_set<std::uint32_t> met;
    for (const QueueEntry& other : inquiry_.queue.entries().first(count)) {
        if (!inquiry_.queue.compete(entry, other)) continue;
        const Index group = place_of(other).group;
        if (group == no_index) continue;
        competes.resize(groups_.size());
        if (!competes[group]) competes[group] = may_share_nodes(own, *groups_[group]);
        if (!*competes[group]) continue;
        const JobRecord& job = *other.job;
        const bool has_one_entry = job.het_id == 0 && job.placements.size() == 1;
        visit(other, !has_one_entry && !met.insert(whole_job_id(job)).second);
    }
}

std::vector<const QueueEntry*> Rivals::planned_before(const QueueEntry& entry) const {
    const ObstacleFinder& finder = inquiry_.finder;
    if (finder.cause(*entry.job, *entry.placement).kind != ObstacleKind::none) return {};
    const Time now = inquiry_.snapshot.taken;
    const Time end = now + bounded_or(entry.job->job.time_limit, std::chrono::days{365});
    std::vector<const QueueEntry*> planned;
    std::unordered_set<std::uint32_t> met{whole_job_id(*entry.job)};
    for (const QueueEntry& other : inquiry_.queue.entries().first(entry.position - 1)) {
        const JobRecord& job = *other.job;
        if (job.expected_start <= now || job.expected_start >= end || !share_nodes(entry, other))
            continue;
        const Cause cause = finder.cause(job, *other.placement);
        if (cause.kind == ObstacleKind::window && !cause.never &&
            met.insert(whole_job_id(job)).second)
            planned.push_back(&other);
    }
    return planned;
}

JobsAhead Rivals::ahead_of(const QueueEntry& entry) {
    JobsAhead ahead;
    for_each_rival(entry, entry.position - 1, [&](const QueueEntry& other, bool again) {
        if (!again && whole_job_id(*other.job) != whole_job_id(*entry.job))
            ahead.entries.push_back(&other);
    });
    if (ahead.entries.empty()) ahead.entries = planned_before(entry);
    return ahead;
}

std::uint32_t Rivals::position_of(const QueueEntry& entry) {
    if (entry.position == 0) return 0;
    const Place& own = place_of(entry);
    if (own.group == no_index) return 0;
    if (own.position == 0) {
        std::uint32_t jobs = 0;
        for_each_rival(entry, inquiry_.queue.length(), [&](const QueueEntry& other, bool again) {
            if (!again) ++jobs;
            Place& place = places_[other.position - 1];
            if (place.group == own.group) place.position = jobs;
        });
    }
    if (own.position > 1) return own.position;
    return static_cast<std::uint32_t>(planned_before(entry).size() + 1);
}

bool Rivals::share_nodes(const QueueEntry& first, const QueueEntry& second) const {
    const Fit& one = inquiry_.finder.fit(*first.job, *first.placement);
    const Fit& other = inquiry_.finder.fit(*second.job, *second.placement);
    return inquiry_.queue.compete(first, second) &&
           (one.candidates.empty() || other.candidates.empty() ||
            overlap(one.candidates, other.candidates));
}

}  // namespace fairway::why

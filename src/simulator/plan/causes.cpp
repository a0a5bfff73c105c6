// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/plan/causes.hpp"

#include <algorithm>

#include "rules/eligibility.hpp"

namespace fairway::simulator {
namespace {

constexpr std::size_t most_ends_kept = 64;

CauseKind kind_of(Release::Kind kind) {
    switch (kind) {
        case Release::Kind::dependency: return CauseKind::dependency;
        case Release::Kind::begin_time: return CauseKind::begin_time;
        case Release::Kind::throttle: return CauseKind::throttle;
        case Release::Kind::none: break;
    }
    return CauseKind::none;
}

/// For a `Bound` or a `Breach`.
std::string name_of(const auto& limit) {
    return std::string{limit.owner.is_qos ? limit.kind->qos_name : limit.kind->association_name};
}

/// Whether two jobs count against `breach`, which is one of `other`'s, together.
bool shares_limit(const LimitRequest& own, const LimitRequest& other, const Breach& breach) {
    const auto bounds = own.limits->at(LimitStage::running);
    return std::ranges::any_of(other.limits->at(LimitStage::running), [&](const Bound& bound) {
        return bound.kind == breach.kind && bound.tres == breach.tres && bound.counter != 0 &&
               bound.owner.position == breach.owner.position && amount_of(bound, own.tres) > 0 &&
               std::ranges::count(bounds, bound.counter, &Bound::counter) > 0;
    });
}

}  // namespace

CauseFinder::CauseFinder(const Outset& outset, const RequestBook& requests,
                         const SchedulerState& state)
    : outset_(outset),
      requests_(requests),
      state_(state),
      node_ends_(outset.scenario.nodes.size(), {Event{}, no_index}),
      starts_(outset.scenario.partitions.size()) {}

const JobRecord* CauseFinder::record_of(Index row) const {
    return row == no_index ? nullptr : outset_.records[outset_.trace.jobs[row].carried];
}

void CauseFinder::note_start(const LiveJob& live) {
    starts_[live.job.partition] = {state_.now, live.row};
}

void CauseFinder::note_end(const LiveJob& live) {
    const Event end{state_.now, live.row};
    for (const Index node : live.nodes) node_ends_[node] = {end, live.preempted_by};
    if (live.limited.limits == nullptr && requests_[live.request].licences.empty()) return;
    ends_.push_front({end, live.limited, live.request});
    if (ends_.size() > most_ends_kept) ends_.pop_back();
}

void CauseFinder::note_change() {
    // With no name, a job that PrivateData hides has ended, or one has become preemptable.
    change_ = {state_.now, {CauseKind::job_end}};
    if (!state_.changed.empty())
        change_.cause = {CauseKind::reservation, nullptr, std::string{state_.changed.front()}};
}

/// An end made room under a limit if that job could not start again now that this one has.
CauseFinder::Candidate CauseFinder::under_limit(const LiveJob& live, Tick since) const {
    for (const End& end : ends_) {
        if (end.time < since || live.limited.limits == nullptr) break;
        const Time now = state_.time_at(state_.now);
        if (state_.limits.allows(end.limited, LimitStage::running, now)) continue;
        for (const Breach& breach : state_.limits.breaches(end.limited, LimitStage::running, now)) {
            if (breach.exhausted || !shares_limit(live.limited, end.limited, breach)) continue;
            return {end.time, {CauseKind::limit, record_of(end.row), name_of(breach)}};
        }
    }
    return {};
}

/// Likewise for a licence.
CauseFinder::Candidate CauseFinder::for_licence(const LiveJob& live, Tick since) const {
    const std::vector<LicenceCount>& own = requests_[live.request].licences;
    for (const End& end : ends_) {
        if (end.time < since || own.empty()) break;
        for (const LicenceCount& each : requests_[end.request].licences) {
            if (std::ranges::count(own, each.licence, &LicenceCount::licence) == 0 ||
                state_.licences.allows({&each, 1}, live.reservation, state_.now, 1)) {
                continue;
            }
            const std::string& name = (*outset_.scenario.site.licences)[each.licence].name;
            return {end.time, {CauseKind::licence, record_of(end.row), name}};
        }
    }
    return {};
}

CauseFinder::Candidate CauseFinder::on_nodes(const LiveJob& live) const {
    Candidate last;
    for (const Index node : live.nodes) {
        const auto& [end, preemptor] = node_ends_[node];
        if (end.time <= last.time) continue;
        last = {end.time,
                {preemptor == live.row ? CauseKind::preemption : CauseKind::job_end,
                 record_of(end.row)}};
    }
    return last;
}

/// With no event to explain its start, decay or a reset has made room under a limit that held it.
CauseFinder::Candidate CauseFinder::for_budget(const LiveJob& live) const {
    if (live.limited.limits == nullptr) return {};
    const Time now = state_.time_at(state_.now);
    for (const Breach& breach : state_.limits.breaches(live.limited, LimitStage::running, now)) {
        if (is_time(breach.kind->measure))
            return {state_.now, {CauseKind::limit, nullptr, name_of(breach)}};
    }
    if (kind_of_reason(record_of(live.row)->reason) != WaitKind::limit) return {};
    for (const Bound& bound : live.limited.limits->at(LimitStage::running)) {
        if (is_budget(*bound.kind))
            return {state_.now, {CauseKind::limit, nullptr, name_of(bound)}};
    }
    return {};
}

Cause CauseFinder::cause_of(const LiveJob& live, Release release, Tick queued) const {
    // Both schedulers have had a pass since anything older.
    const SchedulerSettings& settings = outset_.scenario.scheduler;
    const Tick recent = state_.now - ticks(settings.sched_interval + settings.bf_interval);
    const Tick since = std::max(recent, queued);
    Candidate last = on_nodes(live);
    if (last.time >= since && last.cause.kind == CauseKind::preemption) return last.cause;

    // Of those in the same second, the later in this list tells more.
    const Candidate released{release.kind == Release::Kind::none ? -1 : queued,
                             {kind_of(release.kind), record_of(release.by)}};
    if (change_.time > last.time) last = change_;
    for (const Candidate& each : {for_licence(live, since), under_limit(live, since), released}) {
        if (each.time >= last.time) last = each;
    }
    if (last.time >= since) return last.cause;
    if (queued >= recent) return {};
    const Event& ahead = starts_[live.job.partition];
    if (ahead.time >= since) return {CauseKind::turn, record_of(ahead.row)};
    const Candidate budget = for_budget(live);
    return budget.time >= since ? budget.cause : Cause{CauseKind::turn};
}

}  // namespace fairway::simulator

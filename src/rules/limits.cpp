// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/limits.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "model/resources/hostlist.hpp"
#include "rules/time_limit.hpp"

namespace fairway {
namespace {

/// The seconds of its time limit that a job is tested with. Running jobs always count with their
/// UsageFactor, but a request only under UsageFactorSafe, and then in whole minutes.
double seconds_asked(const Bound& bound, const LimitRequest& request) {
    const JobLimits& limits = *request.limits;
    const bool is_cut = bound.tres != no_index && request.least_time > Seconds{0};
    const double seconds = in_seconds(is_cut ? request.least_time : request.time_limit);
    if (!limits.usage_factor_safe) return seconds;
    const auto scaled = [&](double time) {
        return 60 * std::floor(time / 60 * limits.usage_factor);
    };
    // slurmctld scales it for a QOS's GrpWall, and then again for the same QOS's MaxWall.
    const auto is_its_grp_wall = [&](const Bound& other) {
        return other.owner.is_qos && other.owner.position == bound.owner.position &&
               other.kind->measure == LimitMeasure::wall_minutes && &other < &bound &&
               !other.overridden;
    };
    const auto all = limits.at(LimitStage::running);
    const bool twice = bound.owner.is_qos && bound.kind->measure == LimitMeasure::wall_minutes &&
                       std::any_of(all.begin(), all.end(), is_its_grp_wall);
    return twice ? scaled(scaled(seconds)) : scaled(seconds);
}

/// Slurm counts a node once, however many of a limit's jobs run on it.
bool counts_nodes(const Bound& bound) {
    return bound.kind->measure == LimitMeasure::tres && bound.tres == tres_index::node;
}

}  // namespace

bool is_budget(const LimitKind& kind) {
    return kind.scope == LimitScope::group && (kind.measure == LimitMeasure::wall_minutes ||
                                               kind.measure == LimitMeasure::tres_minutes);
}

Enforcement enforcement_of(std::string_view setting) {
    Enforcement enforcement = Enforcement::none;
    for (const std::string_view entry : split(setting, ',')) {
        const std::string word = lower_case(trimmed(entry));
        if (word == "safe" || word == "all") return Enforcement::safe;
        if (word == "limits" || word == "2") enforcement = Enforcement::limits;
    }
    return enforcement;
}

LimitBook::LimitBook(const Cluster& cluster, const Usages& association_use, const Usages& qos_use,
                     Enforcement enforcement, Time now)
    : cluster_(cluster),
      association_use_(association_use),
      qos_use_(qos_use),
      enforcement_(enforcement),
      origin_(now) {}

LimitBook::LimitBook(const Snapshot& snapshot, Enforcement enforcement)
    : LimitBook(snapshot.cluster, snapshot.association_use, snapshot.qos_use, enforcement,
                snapshot.taken) {
    // A snapshot has no usage for each user and account within a QOS, so their jobs are added up.
    std::map<Index, std::set<std::string>> nodes_by_counter;
    std::size_t names_left = 10'000'000;
    for (const JobRecord& record : snapshot.jobs) {
        if (record.pending()) continue;
        const LimitRequest request = request_of(record.view(), record.user, record.account);
        if (request.limits == nullptr) continue;
        const Time until = std::max(record.job.start + request.time_limit, origin_);
        for (const Bound& bound : request.limits->at(LimitStage::running)) {
            const LimitScope scope = bound.kind->scope;
            if (!bound.owner.is_qos || scope == LimitScope::group || scope == LimitScope::job)
                continue;
            count(bound, request, until, 1);
            if (!counts_nodes(bound) || record.nodes.empty()) continue;
            const std::vector<std::string> names = expand_hostlist(record.nodes, names_left);
            names_left -= names.size();
            std::set<std::string>& nodes = nodes_by_counter[bound.counter];
            nodes.insert(names.begin(), names.end());
            counters_[bound.counter].amount = static_cast<double>(nodes.size());
        }
    }
}

Index LimitBook::counter_for(const Bound& bound, const Job& job, std::string_view member) {
    const LimitKind& kind = *bound.kind;
    const bool is_qos = bound.owner.is_qos;
    const bool is_group = kind.scope == LimitScope::group;
    // An inherited limit is on the job's own association.
    const Index owner = is_qos || is_group ? bound.owner.position : job.association;
    const bool per_member = is_qos && !is_group;
    const auto [entry, is_new] =
        counter_at_.try_emplace({&kind, bound.tres, is_qos, owner, per_member ? member : ""},
                                static_cast<Index>(counters_.size()));
    if (!is_new) return entry->second;

    Counter& counter = counters_.emplace_back();
    counter.decays = !is_qos || !cluster_.qos[owner].no_decay;
    const Usages& usages = is_qos ? qos_use_ : association_use_;
    const auto found = usages.find(owner);
    if (per_member || found == usages.end()) return entry->second;
    const LimitUsage& use = found->second;
    if (kind.measure == LimitMeasure::running_jobs) {
        counter.amount = use.jobs;
    } else if (kind.measure == LimitMeasure::wall_minutes) {
        counter.spent = in_seconds(std::chrono::floor<std::chrono::minutes>(use.wall));
    } else if (bound.tres != no_index) {
        counter.amount = amount_of(bound, use.tres);
        counter.amount_until = 60 * amount_of(bound, use.tres_run_mins);
        if (is_budget(kind)) counter.spent = 60 * amount_of(bound, use.tres_mins);
    }
    return entry->second;
}

LimitRequest LimitBook::request_of(const Job& job, std::string_view user,
                                   std::string_view account) {
    LimitRequest request{.tres = job.tres};
    Seconds longest = unlimited_time;
    if (enforcement_ != Enforcement::none) {
        const auto [entry, is_new] =
            limits_.try_emplace({job.association, job.partition, job.qos, user, account});
        JobLimits& limits = entry->second;
        if (is_new) limits = limits_of(cluster_, job);
        for (std::vector<Bound>& bounds : limits.bounds) {
            if (!bounds.empty() || limits.min_priority > 0) request.limits = &limits;
            if (!is_new) continue;
            for (Bound& bound : bounds) {
                const LimitScope scope = bound.kind->scope;
                if (scope == LimitScope::job) continue;
                bound.counter = counter_for(bound, job, scope == LimitScope::user ? user : account);
            }
        }
        if (job.time_limit == Seconds{0}) longest = limits.longest_allowed(job.tres);
    }
    static const Partition none;
    const Partition& partition =
        job.partition == no_index ? none : cluster_.partitions[job.partition];
    request.time_limit =
        time_limit_of(job.time_limit, partition.default_time, partition.max_time, longest);
    return request;
}

inline LimitBook::Weighed LimitBook::weigh(const Bound& bound, const Counter& counter,
                                           const LimitRequest& request, Time now) const {
    const LimitKind& kind = *bound.kind;
    double asked = amount_of(bound, request.tres);
    if (kind.measure == LimitMeasure::least_tres) return {0, 0, asked, asked < bound.limit};
    if (asked == 0) return {};
    if (kind.measure == LimitMeasure::tres_per_node) {
        asked =
            std::floor(asked / std::max(1.0, static_cast<double>(request.tres[tres_index::node])));
    }
    if (request.shares_nodes && counts_nodes(bound))
        return {0, counter.amount, asked, std::max(counter.amount, asked) > bound.limit};
    if (!is_time(kind.measure))
        return {0, counter.amount, asked, counter.amount + asked > bound.limit};

    asked *= seconds_asked(bound, request);
    double spent = counter.spent;
    double held = counter.amount_until - counter.amount * in_seconds(now - origin_);
    if (kind.measure == LimitMeasure::wall_minutes) {
        // Nothing of GrpWall is set aside for running jobs.
        held = 0;
    } else if (asked == 0) {
        return {};
    } else if (request.limits->usage_factor == 0 && kind.scope != LimitScope::user) {
        // slurmctld tests such a job as if no minutes were in use, other than its user's in a QOS.
        spent = held = 0;
    }
    if (!is_budget(kind)) return {0, held, asked, held + asked > bound.limit};
    if (enforcement_ != Enforcement::safe) return {spent, 0, asked, spent >= bound.limit};
    return {spent, held, asked, spent >= bound.limit || spent + held + asked > bound.limit};
}

const Bound* LimitBook::first_exceeded(const LimitRequest& request, LimitStage stage,
                                       Time now) const {
    for (const Bound& bound : request.limits->at(stage)) {
        if (!bound.overridden && weigh(bound, counters_[bound.counter], request, now).exceeds)
            return &bound;
    }
    return nullptr;
}

std::vector<Breach> LimitBook::breaches(const LimitRequest& request, LimitStage stage, Time now,
                                        std::span<const LimitRequest> parts) const {
    std::vector<Breach> found;
    if (request.limits == nullptr) return found;
    for (const Bound& bound : request.limits->at(stage)) {
        const auto weigh_with_parts = [&](Counter counter) {
            for (const LimitRequest& part : parts) {
                const bool shares =
                    part.limits != nullptr && bound.kind->scope != LimitScope::job &&
                    std::ranges::count(part.limits->at(stage), bound.counter, &Bound::counter) > 0;
                if (shares) add_to(counter, bound, part, now + part.time_limit, 1);
            }
            return weigh(bound, counter, request, now);
        };
        const Counter& counter = counters_[bound.counter];
        if (bound.overridden || !weigh_with_parts(counter).exceeds) continue;
        const Weighed weighed = weigh(bound, counter, request, now);
        const Weighed alone = weigh_with_parts({});
        const double unit = is_time(bound.kind->measure) ? 60 : 1;
        found.push_back({.owner = bound.owner,
                         .kind = bound.kind,
                         .tres = bound.tres,
                         .limit = bound.limit / unit,
                         .spent = weighed.spent / unit,
                         .held = weighed.held / unit,
                         .asked = (alone.asked + alone.held) / unit,
                         .permanent = alone.exceeds,
                         .exhausted = weigh_with_parts({.spent = counter.spent}).exceeds});
    }
    return found;
}

bool LimitBook::ever_allows(const LimitRequest& request) const {
    if (request.limits == nullptr) return true;
    for (const LimitStage stage : {LimitStage::submitted, LimitStage::running}) {
        for (const Bound& bound : request.limits->at(stage)) {
            if (!bound.overridden && weigh(bound, {}, request, origin_).exceeds) return false;
        }
    }
    return true;
}

void LimitBook::add_to(Counter& counter, const Bound& bound, const LimitRequest& request,
                       Time until, int jobs) const {
    const double factor = is_time(bound.kind->measure) ? request.limits->usage_factor : 1;
    const double amount = jobs * factor * amount_of(bound, request.tres);
    counter.amount += amount;
    counter.amount_until += amount * in_seconds(until - origin_);
    counter.jobs += jobs;
    // Rounding must leave nothing behind to stop a job that needs the whole limit.
    if (counter.jobs == 0) counter.amount = counter.amount_until = 0;
}

void LimitBook::count(const Bound& bound, const LimitRequest& request, Time until, int jobs) {
    if (bound.kind->scope != LimitScope::job)
        add_to(counters_[bound.counter], bound, request, until, jobs);
}

void LimitBook::enter(const LimitRequest& request, LimitStage stage, Time until, int jobs) {
    if (request.limits == nullptr) return;
    for (const Bound& bound : request.limits->at(stage)) count(bound, request, until, jobs);
}

void LimitBook::leave(const LimitRequest& request, LimitStage stage, Time until) {
    if (request.limits == nullptr) return;
    for (const Bound& bound : request.limits->at(stage)) count(bound, request, until, -1);
}

void LimitBook::decay(const CycleSpan& span) {
    for (Counter& counter : counters_) {
        counter.spent *= span.resets() ? 0 : counter.decays ? span.kept() : 1;
    }
}

void LimitBook::charge(const LimitRequest& request, RunTime time) {
    if (request.limits == nullptr) return;
    for (const Bound& bound : request.limits->at(LimitStage::running)) {
        if (!is_budget(*bound.kind)) continue;
        Counter& counter = counters_[bound.counter];
        counter.spent += amount_of(bound, request.tres) * request.limits->usage_factor *
                         (counter.decays ? time.decayed : time.plain);
    }
}

}  // namespace fairway

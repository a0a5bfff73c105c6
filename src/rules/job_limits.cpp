// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/job_limits.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fairway {

std::array<Index, 2> qos_by_precedence(const Cluster& cluster, const Job& job) {
    const Index of_partition =
        job.partition == no_index ? no_index : cluster.partitions[job.partition].qos;
    if (job.qos == no_index || job.qos == of_partition) return {of_partition, no_index};
    if (of_partition == no_index || cluster.qos[job.qos].over_partition_qos) {
        return {job.qos, of_partition};
    }
    return {of_partition, job.qos};
}

namespace {

/// What a Relative QOS takes its percentages of: its partition if it has one, else the cluster.
double whole_of(const Cluster& cluster, Index qos, Index tres) {
    std::uint64_t whole = tres == tres_index::cpu      ? cluster.capacity.cpus
                          : tres == tres_index::memory ? cluster.capacity.memory_mb
                          : tres == tres_index::node   ? cluster.capacity.nodes
                                                       : 0;
    for (const Partition& partition : cluster.partitions) {
        const std::uint64_t own = tres < partition.tres.size() ? partition.tres[tres] : 0;
        if (partition.qos == qos) return static_cast<double>(own);
        // `Capacity` has no other TRES, so for those the largest partition stands in.
        whole = std::max(whole, own);
    }
    return static_cast<double>(whole);
}

/// Whether `earlier` decides in place of `bound`, whose owner has a lower precedence.
bool overrides(const Bound& earlier, const Bound& bound) {
    if (earlier.kind->measure != bound.kind->measure || earlier.tres != bound.tres) return false;
    if (earlier.owner.is_qos == bound.owner.is_qos &&
        earlier.owner.position == bound.owner.position) {
        return false;
    }
    // Of the accrue limits, those of one owner replace all others.
    if (bound.kind->measure == LimitMeasure::accruing_jobs) return true;
    // The Grp limits of all ancestors hold together.
    if (!earlier.owner.is_qos && bound.kind->scope == LimitScope::group) return false;
    // A QOS's count of jobs per account also replaces the association's own.
    return earlier.kind == bound.kind ||
           (!bound.owner.is_qos && bound.kind->scope == LimitScope::user &&
            earlier.kind->scope == LimitScope::account);
}

class LimitGatherer {
public:
    LimitGatherer(const Cluster& cluster, const Job& job)
        : cluster_(cluster), job_(job), qos_(qos_by_precedence(cluster, job)) {}

    JobLimits gather() && {
        if (job_.qos != no_index) {
            result_.usage_factor = cluster_.qos[job_.qos].usage_factor;
            result_.usage_factor_safe = cluster_.qos[job_.qos].usage_factor_safe;
        }
        result_.strict = qos_[0] == no_index;
        for (const Index at : qos_) {
            if (at == no_index) continue;
            result_.strict = result_.strict || cluster_.qos[at].deny_on_limit;
            add_all({true, at}, cluster_.qos[at].limits);
        }
        for (Index at = job_.association; at != no_index; at = cluster_.tree[at].parent) {
            const auto found = cluster_.limits.find(at);
            if (found != cluster_.limits.end()) add_all({false, at}, found->second);
        }
        // slurmctld tests jobs and time before it picks nodes, and TRES afterwards.
        std::vector<Bound>& running = result_.bounds.back();
        std::stable_partition(running.begin(), running.end(),
                              [](const Bound& bound) { return bound.tres == no_index; });
        return std::move(result_);
    }

private:
    void add_all(LimitOwner owner, const Limits& limits) {
        for (const LimitKind& kind : limit_kinds()) {
            if (!owner.is_qos && kind.association_name.empty()) continue;
            std::visit([&](auto member) { add({owner, &kind}, limits.*member); }, kind.member);
        }
    }

    void add(Bound bound, const std::optional<std::uint32_t>& count) {
        if (!count) return;
        bound.limit = *count;
        const LimitMeasure measure = bound.kind->measure;
        if (measure == LimitMeasure::priority) {
            if (result_.min_priority == 0) result_.min_priority = *count;
        } else if (measure == LimitMeasure::accruing_jobs) {
            // A partition's QOS has no say in this.
            if (!bound.owner.is_qos || bound.owner.position == job_.qos)
                keep(bound, LimitStage::accruing);
        } else {
            keep(bound, measure == LimitMeasure::submitted_jobs ? LimitStage::submitted
                                                                : LimitStage::running);
        }
    }

    void add(Bound bound, const std::optional<Seconds>& time) {
        if (!time) return;
        bound.limit = in_seconds(*time);
        keep(bound, LimitStage::running);
    }

    void add(Bound bound, const TresLimits& table) {
        for (bound.tres = 0; !table.empty() && bound.tres < cluster_.tres.size(); ++bound.tres) {
            const auto found = table.find(cluster_.tres[bound.tres]);
            if (found == table.end()) continue;
            bound.limit = std::floor(in_force(bound, static_cast<double>(found->second)));
            if (is_time(bound.kind->measure)) bound.limit *= 60;
            keep(bound, LimitStage::running);
        }
    }

    [[nodiscard]] double in_force(const Bound& bound, double written) const {
        if (bound.owner.is_qos) {
            if (!cluster_.qos[bound.owner.position].relative) return written;
            return std::min(written, 100.0) * whole_of(cluster_, bound.owner.position, bound.tres) /
                   100;
        }
        if (bound.kind->measure != LimitMeasure::tres) return written;
        for (const Index at : qos_) {
            if (at == no_index || !cluster_.qos[at].limit_factor) continue;
            const double factor = *cluster_.qos[at].limit_factor;
            // An earlier test of nodes in slurmctld overlooks the factor of the second QOS.
            const bool overlooked = bound.tres == tres_index::node && at != qos_[0] && factor > 1;
            return factor <= 0 || overlooked ? written : written * factor;
        }
        return written;
    }

    void keep(Bound bound, LimitStage stage) {
        std::vector<Bound>& bounds = result_.bounds[static_cast<std::size_t>(stage)];
        bound.overridden = std::any_of(bounds.begin(), bounds.end(), [&](const Bound& earlier) {
            return overrides(earlier, bound);
        });
        // The job still counts against an overridden limit that other jobs share. An association's
        // Max limits are not shared: they are inherited, and the nearest one counts.
        const auto is_nearer = [&](const Bound& other) {
            return other.kind == bound.kind && !other.owner.is_qos;
        };
        const LimitScope scope = bound.kind->scope;
        const bool needless =
            scope == LimitScope::job
                ? bound.overridden
                : scope == LimitScope::user && std::any_of(bounds.begin(), bounds.end(), is_nearer);
        if (!needless) bounds.push_back(bound);
    }

    const Cluster& cluster_;
    const Job& job_;
    std::array<Index, 2> qos_;
    JobLimits result_;
};

}  // namespace

Seconds JobLimits::longest_allowed(std::span<const std::uint64_t> tres) const {
    double minutes = in_seconds(unlimited_time) / 60;
    for (const Bound& bound : at(LimitStage::running)) {
        if (bound.overridden || !is_time(bound.kind->measure)) continue;
        const double amount = amount_of(bound, tres);
        if (amount == 0 || (bound.tres != no_index && !strict)) continue;
        const double allowed = std::floor(bound.limit / 60 / amount);
        if (allowed > 0) minutes = std::min(minutes, allowed);
    }
    return std::chrono::minutes{std::llround(minutes)};
}

JobLimits limits_of(const Cluster& cluster, const Job& job) {
    return LimitGatherer{cluster, job}.gather();
}

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/cluster.hpp"
#include "model/job.hpp"
#include "model/limit_kinds.hpp"

namespace fairway {

/// What a limit can keep a job from being: in the queue at all, gaining age, or running.
enum class LimitStage : std::uint8_t { submitted, accruing, running };

struct LimitOwner {
    bool is_qos = false;
    /// In `Cluster::qos` or `Cluster::tree`.
    Index position = no_index;
};

/// One limit that a job counts against.
struct Bound {
    LimitOwner owner;
    const LimitKind* kind = nullptr;
    /// `no_index` for a limit on jobs or on time.
    Index tres = no_index;
    /// In seconds where it is a time.
    double limit = 0;
    /// Another owner's limit decides in its place.
    bool overridden = false;
    /// For `LimitBook`: where it counts what the limit's jobs use.
    Index counter = 0;
};

/// The limits on the jobs of one association, partition and QOS.
struct JobLimits {
    /// By `LimitStage`, in the order in which slurmctld tests them.
    std::array<std::vector<Bound>, 3> bounds;
    /// Of the job's own QOS.
    double usage_factor = 1;
    bool usage_factor_safe = false;
    /// Limits are tested at submission already: under DenyOnLimit, or with no QOS.
    bool strict = false;
    /// MinPrioThreshold; 0 if none.
    std::uint32_t min_priority = 0;

    [[nodiscard]] std::span<const Bound> at(LimitStage stage) const {
        return bounds[static_cast<std::size_t>(stage)];
    }

    /// The longest time limit that they admit for a job with `tres`; may be `unlimited_time`.
    [[nodiscard]] Seconds longest_allowed(std::span<const std::uint64_t> tres) const;
};

/// The QOS that limit a job, in the order of their precedence. Either may be `no_index`.
[[nodiscard]] std::array<Index, 2> qos_by_precedence(const Cluster& cluster, const Job& job);

/// Gathers them by Slurm's precedence: the partition's QOS and the job's QOS (the other way round
/// with OverPartQOS), then the association and its ancestors.
[[nodiscard]] JobLimits limits_of(const Cluster& cluster, const Job& job);

/// What a job takes of the thing that `bound` counts: 1, or the amount of a TRES.
[[nodiscard]] inline double amount_of(const Bound& bound, std::span<const std::uint64_t> tres) {
    if (bound.tres == no_index) return 1;
    return bound.tres < tres.size() ? static_cast<double>(tres[bound.tres]) : 0;
}

/// Whether a limit is one of minutes, which UsageFactor multiplies.
[[nodiscard]] constexpr bool is_time(LimitMeasure measure) {
    return measure == LimitMeasure::wall_minutes || measure == LimitMeasure::tres_minutes ||
           measure == LimitMeasure::tres_run_minutes;
}

}  // namespace fairway

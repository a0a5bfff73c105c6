// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "analysis/why/obstacles/obstacle.hpp"

namespace fairway::why {

/// A pending job in one partition and QOS, with what it would be given there.
struct PlacedJob {
    const JobRecord* job = nullptr;
    const Placement* placement = nullptr;
    std::vector<std::uint64_t> tres;
};

/// The limits of a snapshot, which must outlive it.
class LimitFinder {
public:
    explicit LimitFinder(const Snapshot& snapshot);

    /// Whether the job counts against any limit that Slurm enforces there.
    [[nodiscard]] bool concern(const JobRecord& job, const Placement& placement) {
        return has_limits_ && request_of(job, job.view(placement)).limits != nullptr;
    }

    /// The one that it would run with there.
    [[nodiscard]] Seconds time_limit(const JobRecord& job, const Placement& placement);

    /// The limits that keep the first of `parts` out of `stage` now, in slurmctld's order. The
    /// others are the rest of its heterogeneous job.
    [[nodiscard]] std::vector<Breach> breaches(std::span<const PlacedJob> parts, LimitStage stage);

    [[nodiscard]] Obstacle as_obstacle(const JobRecord& job, const Breach& breach) const;

private:
    [[nodiscard]] LimitRequest request_of(const JobRecord& job, const Job& placed);
    void count_jobs_in(LimitStage stage);
    [[nodiscard]] std::string_view way_round(const JobRecord& job, const Breach& breach) const;

    const Snapshot& snapshot_;
    bool has_limits_;
    /// The book keeps views of users' and accounts' names, and a job may not last as long.
    std::unordered_set<std::string> names_;
    LimitBook book_;
    std::set<LimitStage> counted_{LimitStage::running};
};

/// Such as "account lab1", "ana in lab1" or "QOS normal".
[[nodiscard]] std::string owner_of(const Cluster& cluster, LimitOwner owner);

/// What counts against its limits.
[[nodiscard]] const LimitUsage& usage_of(const Snapshot& snapshot, LimitOwner owner);

/// sacctmgr's name for the limit, such as "GrpTRES".
[[nodiscard]] std::string_view name_of(const Breach& breach);

/// "GrpTRES cpu of account lab1".
[[nodiscard]] std::string heading_of(const Cluster& cluster, const Breach& breach);

/// What is neither spent nor held, of a `Breach` or a budget; NaN if that is unknown.
[[nodiscard]] double left_of(const auto& figures) {
    return std::max(figures.limit - figures.spent - figures.held, 0.0);
}

/// Whether what is spent of a budget decays or is reset. Empty for another limit, or if unknown.
[[nodiscard]] std::optional<bool> refills(const Snapshot& snapshot, const Breach& breach);

/// As a clause: "account lab1 has GrpTRES cpu=100, with 96 taken, and the job needs 8".
[[nodiscard]] std::string describe(const Cluster& cluster, const Breach& breach);

}  // namespace fairway::why

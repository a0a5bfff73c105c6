// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rules/limits.hpp"
#include "rules/queue_order.hpp"

namespace fairway::why {

/// The limits of a snapshot, which must outlive it.
class LimitFinder {
public:
    explicit LimitFinder(const Snapshot& snapshot);

    /// The limit that keeps an entry from starting now, whatever reason Slurm last recorded. Empty
    /// if none that can be seen does. Without `has_all_limits` it only confirms a reason of
    /// Slurm's.
    [[nodiscard]] std::optional<Breach> operator()(const QueueEntry& entry);

private:
    LimitBook book_;
    Time now_;
    bool has_all_limits_;
};

/// Such as "account lab1", "ana in lab1" or "QOS normal".
[[nodiscard]] std::string owner_of(const Cluster& cluster, const Breach& breach);

/// sacctmgr's name for the limit, such as "GrpTRES".
[[nodiscard]] std::string_view name_of(const Breach& breach);

/// As a clause: "account lab1 has GrpTRES cpu=100, with 96 taken, and the job needs 8".
[[nodiscard]] std::string describe(const Cluster& cluster, const Breach& breach);

}  // namespace fairway::why

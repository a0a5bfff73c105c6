// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "model/limits.hpp"

namespace fairway {

/// Whose jobs count together against a limit. `group` is all under the association or the QOS.
enum class LimitScope : std::uint8_t { job, user, account, group };

/// What a limit counts.
enum class LimitMeasure : std::uint8_t {
    running_jobs,
    /// Pending and running.
    submitted_jobs,
    /// Pending, and gaining age.
    accruing_jobs,
    wall_minutes,
    tres,
    tres_per_node,
    /// A lower bound.
    least_tres,
    tres_minutes,
    /// What running jobs have left until their time limits.
    tres_run_minutes,
    priority,
};

struct LimitKind {
    /// sacctmgr's names for it on an association, empty if there is none, and on a QOS.
    std::string_view association_name;
    std::string_view qos_name;
    /// Its key in a snapshot file.
    std::string_view key;
    std::variant<std::optional<std::uint32_t> Limits::*, std::optional<Seconds> Limits::*,
                 TresLimits Limits::*>
        member;
    LimitScope scope;
    LimitMeasure measure;
};

/// Every member of `Limits`, in the order in which slurmctld tests those of one owner.
[[nodiscard]] std::span<const LimitKind> limit_kinds();

struct QosFlag {
    /// As in sacctmgr's `Flags=`.
    std::string_view name;
    /// Its key in a snapshot file.
    std::string_view key;
    bool Qos::*member;
};

[[nodiscard]] std::span<const QosFlag> qos_flags();

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace fairway {

/// Tells a run from all others, also where a job was requeued or its id was used again.
struct RunKey {
    std::uint32_t job = 0;
    Time start = no_time;

    auto operator<=>(const RunKey&) const = default;
};

/// One of slurmdbd's records: one start of a job. A resized job has one for each size.
struct RunRecord {
    /// JobIDRaw, which each task of an array and each component has for itself.
    std::uint32_t job = 0;
    /// As sacct prints it: 12, 12_3 or 12+1.
    std::string label;
    /// Unset if the source does not give it; 0 for a job that had none.
    std::optional<std::uint32_t> association;
    std::string user;
    std::string account;
    std::string partition;
    std::string qos;
    std::uint32_t user_id = 0;
    std::uint32_t group_id = 0;
    Time submit = no_time;
    Time start = no_time;
    /// `no_time` while it runs or is suspended.
    Time end = no_time;
    /// 0 if it is not known.
    Seconds time_limit{0};
    /// sacct's word, such as "NODE_FAIL", without "by UID".
    std::string state;
    /// AllocTRES, such as "billing=6,cpu=4,mem=8192M,node=1".
    std::string tres;
    /// A host list.
    std::string nodes;
    /// These two can be any text: JobName and SystemComment.
    std::string name;
    std::string comment;
    /// The part that a note in slurmdbd says was refunded, 0 to 1.
    std::optional<double> noted_refund;

    [[nodiscard]] RunKey key() const { return {job, start}; }
    /// A job that was cancelled in the queue has that moment as its start, and held nothing.
    [[nodiscard]] bool has_started() const { return start != no_time && !tres.empty(); }
    [[nodiscard]] bool is_open() const { return end == no_time; }
    /// It ended in a way after which Slurm may start the job again by itself, or it was resized.
    [[nodiscard]] bool may_go_on() const {
        return state == "REQUEUED" || state == "RESIZING" || state == "NODE_FAIL" ||
               state == "PREEMPTED" || state == "BOOT_FAIL";
    }
};

/// From `at` on, a QOS had this UsageFactor.
struct FactorChange {
    Time at = no_time;
    double factor = 1;
    /// The QOS was made then.
    bool is_first = false;
};

/// What slurmdbd tells of a cluster's past, beside its runs. Saved files tell nothing.
struct ChargeHistory {
    /// By the QOS's name, oldest first; unset if slurmdbd's transactions could not be read.
    std::optional<std::map<std::string, std::vector<FactorChange>>> factors;
    /// Slurm's id of each QOS.
    std::map<std::string, std::uint32_t> qos_ids;
    /// The parent that a deleted account had; empty if that is not known. It may be null, and its
    /// first call may be slow.
    std::function<std::string(const std::string& account)> former_parent;
};

}  // namespace fairway

// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/wait_reason.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace fairway {

WaitKind wait_kind(const JobRecord& job, Time now) {
    const std::string_view reason = job.reason;
    const auto is = [&](std::initializer_list<std::string_view> words) {
        return std::find(words.begin(), words.end(), reason) != words.end();
    };
    if (job.hold != Hold::none || job.priority == 0) return WaitKind::held;
    if (!job.dependency.empty() || is({"DependencyNeverSatisfied"})) return WaitKind::dependency;
    if (job.job.eligible > now) return WaitKind::begin_time;
    // A dependency, a hold or a begin time that has passed leaves its reason until the next pass.
    if (is({"Priority", "Resources", "None", "", "SchedDefer", "Dependency", "BeginTime",
            "JobHeldUser", "JobHeldAdmin"})) {
        return WaitKind::turn;
    }
    if (is({"JobArrayTaskLimit"})) return WaitKind::array_throttle;
    if (is({"PartitionNodeLimit", "PartitionTimeLimit", "PartitionConfig", "BadConstraints",
            "InvalidAccount", "InvalidQOS", "QOSNotAllowed", "AccountNotAllowed", "MaxMemPerLimit",
            "ReservationDeleted", "ReservationInvalid"})) {
        return WaitKind::request;
    }
    const bool is_limit = reason.starts_with("Assoc") || reason.starts_with("QOS") ||
                          reason.ends_with("PerAccount") || reason.ends_with("PerUser") ||
                          is({"AccountingPolicy"});
    return is_limit ? WaitKind::limit : WaitKind::circumstance;
}

}  // namespace fairway

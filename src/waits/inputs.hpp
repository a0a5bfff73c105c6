// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstddef>

namespace fairway::waits {

/// What the trees are told of a job and its partition, by position. Times are in seconds, a share
/// is a part of the partition, and work is share times seconds. -1 says that there is no such job.
/// Any change of order or meaning makes a new version of the model file.
namespace input {
enum : std::size_t {
    // The job.
    share,
    cpus,
    gpus,
    time_limit,
    work,
    age,
    hour_of_day,
    hour_of_week,
    // When it would start: if nothing else waited, if only the first job did, and in its turn.
    alone_on_limits,
    alone_on_run_times,
    second_on_limits,
    plan_on_limits,
    plan_on_run_times,
    // Its partition, and all partitions, since they may share nodes.
    capacity,
    busy,
    busy_with_it,
    running_work,
    cluster_busy,
    queued_elsewhere,
    // The queue.
    behind,
    ahead_that_fit,
    oldest_that_fits,
    no_bigger_ahead,
    oldest_no_bigger,
    wider_work_ahead,
    since_no_smaller_started,
    // `of_group::count` inputs for each `Group`.
    groups,
};

namespace of_group {
enum : std::size_t {
    ahead,
    work_ahead,
    mean_age,
    running_share,
    /// How long that work takes if the group keeps the share that it has, and if jobs go on
    /// starting as fast as those that run did.
    time_at_its_share,
    time_at_its_pace,
    mean_wait,
    last_wait,
    since_last_start,
    count,
};
}  // namespace of_group

/// Sets of the partition's jobs. A shape is a size and a time limit, both roughly.
enum Group : std::size_t {
    everyone,
    its_user,
    its_account,
    its_qos,
    its_size,
    its_shape,
    group_count
};

[[nodiscard]] constexpr std::size_t of(Group group, std::size_t which) {
    return std::size_t{groups} + group * std::size_t{of_group::count} + which;
}

inline constexpr std::size_t count = of(group_count, 0);
}  // namespace input

using Inputs = std::array<float, input::count>;

}  // namespace fairway::waits

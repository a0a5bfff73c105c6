// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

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
    // In its turn, but before the jobs that a later and no smaller one has overtaken.
    plan_past_overtaken,
    // Its partition.
    capacity,
    busy,
    busy_with_it,
    running_work,
    // The other partitions: all their jobs, those of no more CPUs, and its user's.
    cluster_busy_with_it,
    queued_elsewhere,
    age_elsewhere,
    wait_elsewhere,
    elapsed_elsewhere,
    no_bigger_elsewhere,
    no_bigger_age_elsewhere,
    own_queued_elsewhere,
    own_age_elsewhere,
    own_cpus_elsewhere,
    // The latest jobs with the same request, and with roughly the same.
    same_mean_wait,
    same_typical_wait,
    like_mean_wait,
    like_typical_wait,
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

/// Sets of the partition's jobs. A shape is a size and a time limit, both roughly. Its twins are
/// its user's jobs of exactly its CPUs and time limit.
enum Group : std::size_t {
    everyone,
    its_user,
    its_account,
    its_qos,
    its_size,
    its_shape,
    its_twins,
    group_count
};

[[nodiscard]] constexpr std::size_t of(Group group, std::size_t which) {
    return std::size_t{groups} + group * std::size_t{of_group::count} + which;
}

inline constexpr std::size_t count = of(group_count, 0);

/// Whether more of it, with all else the same, should make no wait shorter.
[[nodiscard]] bool lengthens_waits(std::size_t which);
}  // namespace input

using Inputs = std::array<float, input::count>;

inline void put(std::span<float> inputs, std::size_t which, double value) {
    inputs[which] = static_cast<float>(value);
}

/// 0 for a value below 2, and one more for each octave, within `classes`.
[[nodiscard]] inline std::size_t octave_of(double value, std::size_t classes) {
    return std::min(static_cast<std::size_t>(std::ilogb(std::max(value, 1.0))), classes - 1);
}

/// The trees work on log(wait + this), on which a few minutes more or less count for little.
inline constexpr double short_wait = 600;

/// From seconds to that scale, and back.
[[nodiscard]] inline double on_scale(double seconds) {
    return std::log1p(seconds / short_wait);
}

[[nodiscard]] inline double off_scale(double value) {
    return std::expm1(value) * short_wait;
}

}  // namespace fairway::waits

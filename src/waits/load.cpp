// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/load.hpp"

#include <algorithm>
#include <cmath>

namespace fairway::waits {
namespace {

/// The mean time since `count` moments whose seconds since 1970 add up to `sum`.
double mean_since(double sum, double count, Time now) {
    return count > 0 ? std::max(in_seconds(now.time_since_epoch()) - sum / count, 0.0) : -1;
}

}  // namespace

void Load::Sums::add(const Sums& other, double times) {
    waiting += times * other.waiting;
    waiting_cpus += times * other.waiting_cpus;
    eligible_times += times * other.eligible_times;
    running += times * other.running;
    running_cpus += times * other.running_cpus;
    start_times += times * other.start_times;
    log_waits += times * other.log_waits;
}

double Load::Sums::mean_age(Time now) const {
    return mean_since(eligible_times, waiting, now);
}

void Load::add(const SeenJob& job, double tasks) {
    const Sums one = job.start == no_time
                         ? Sums{.waiting = 1,
                                .waiting_cpus = job.amounts[0],
                                .eligible_times = in_seconds(job.eligible.time_since_epoch())}
                         : Sums{.running = 1,
                                .running_cpus = job.amounts[0],
                                .start_times = in_seconds(job.start.time_since_epoch()),
                                .log_waits = std::round(1000 * on_scale(job.wait()))};
    all_.add(one, tasks);
    by_user_[job.user].add(one, tasks);
    by_size_[octave_of(job.amounts[0], size_classes)].add(one, tasks);
}

Load::Sums Load::of_user(Index user) const {
    const auto found = by_user_.find(user);
    return found != by_user_.end() ? found->second : Sums{};
}

void Load::describe_beside(const Load& partition, const SeenJob& job, Time now,
                           Inputs& inputs) const {
    Sums others = all_;
    others.add(partition.all_, -1);
    Sums own = of_user(job.user);
    own.add(partition.of_user(job.user), -1);
    Sums no_bigger;
    for (std::size_t size = 0; size <= octave_of(job.amounts[0], size_classes); ++size) {
        no_bigger.add(by_size_[size], 1);
        no_bigger.add(partition.by_size_[size], -1);
    }
    put(inputs, input::cluster_busy_with_it, all_.running_cpus + job.amounts[0]);
    put(inputs, input::queued_elsewhere, others.waiting_cpus);
    put(inputs, input::age_elsewhere, others.mean_age(now));
    put(inputs, input::wait_elsewhere,
        others.running > 0 ? off_scale(others.log_waits / others.running / 1000) : -1);
    put(inputs, input::elapsed_elsewhere, mean_since(others.start_times, others.running, now));
    put(inputs, input::no_bigger_elsewhere, no_bigger.waiting);
    put(inputs, input::no_bigger_age_elsewhere, no_bigger.mean_age(now));
    put(inputs, input::own_queued_elsewhere, own.waiting);
    put(inputs, input::own_age_elsewhere, own.mean_age(now));
    put(inputs, input::own_cpus_elsewhere, own.running_cpus);
}

}  // namespace fairway::waits

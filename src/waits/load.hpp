// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstddef>
#include <unordered_map>

#include "waits/inputs.hpp"
#include "waits/seen_job.hpp"

namespace fairway::waits {

/// Sums over the jobs of a partition, or of the whole cluster. Partitions often share nodes, and an
/// outage or a user's limit stops a job in any of them.
class Load {
public:
    /// A job that waits or runs. Negative `tasks` take it away again.
    void add(const SeenJob& job, double tasks);

    /// Fills in the inputs about the rest of this cluster, for a job in `partition`.
    void describe_beside(const Load& partition, const SeenJob& job, Time now, Inputs& inputs) const;

    [[nodiscard]] double waiting() const { return all_.waiting; }

private:
    static constexpr std::size_t size_classes = 24;

    /// All are whole numbers, so that no rounding is left behind by a job that has gone.
    struct Sums {
        double waiting = 0;
        double waiting_cpus = 0;
        double eligible_times = 0;
        double running = 0;
        double running_cpus = 0;
        double start_times = 0;
        /// In thousandths.
        double log_waits = 0;

        void add(const Sums& other, double times);
        [[nodiscard]] double mean_age(Time now) const;
    };

    [[nodiscard]] Sums of_user(Index user) const;

    Sums all_;
    std::unordered_map<Index, Sums> by_user_;
    /// By octave of CPUs.
    std::array<Sums, size_classes> by_size_{};
};

}  // namespace fairway::waits

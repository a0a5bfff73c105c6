// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/queue/related_jobs.hpp"
#include "analysis/when/planned.hpp"
#include "rules/dependencies.hpp"

namespace fairway::when {

/// The jobs that others depend on, and when they are likely to let those go.
class Prerequisites {
public:
    /// `snapshot` must outlive it.
    explicit Prerequisites(const Snapshot& snapshot) : snapshot_(snapshot), related_(snapshot) {}

    /// The pending jobs that `waiters` depend on, directly or through others, by rising id.
    [[nodiscard]] std::vector<const JobRecord*> of(std::span<const Waiter> waiters);

    /// `waiter` must outlive it.
    void record(const Waiter& waiter) { starts_[waiter.job] = &waiter.start; }

    /// When its dependencies are met, if the jobs that were recorded start when they are likely to
    /// and every job runs to its time limit. `Time::max()` if that cannot be told.
    [[nodiscard]] Time release_of(const JobRecord& job);

private:
    using Jobs = std::vector<const JobRecord*>;

    [[nodiscard]] const Jobs& targets_of(const JobRecord& job, const Dependency& dependency);
    [[nodiscard]] Time moment_of(const JobRecord& target, const Dependency& dependency) const;

    const Snapshot& snapshot_;
    RelatedJobs related_;
    /// By a dependency's text, or for a singleton by its own job, since many may name one array.
    std::map<std::pair<std::string, const JobRecord*>, Jobs> targets_;
    std::unordered_map<const Jobs*, Time> met_;
    std::unordered_map<const JobRecord*, const JobStart*> starts_;
};

}  // namespace fairway::when

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/queue/related_jobs.hpp"
#include "analysis/why/obstacles/obstacle.hpp"
#include "rules/dependencies.hpp"

namespace fairway::why {

[[nodiscard]] bool is_dependent(const JobRecord& job);

/// How many of an array's pending and running records stand for it.
struct ArraySample {
    std::size_t pending = std::numeric_limits<std::size_t>::max();
    std::size_t running = std::numeric_limits<std::size_t>::max();
};

/// The records that `job` waits for because of `term`.
[[nodiscard]] std::vector<const JobRecord*> jobs_awaited(const JobRecord& job,
                                                         const Dependency& term,
                                                         RelatedJobs& related, ArraySample sample);

/// Follows dependencies from job to job. It works each job out once, however long the chains are.
class Dependencies {
public:
    /// Whether a pending job of the snapshot can never start, whatever its dependencies.
    using NeverTest = std::function<bool(const JobRecord&)>;

    /// The first two must outlive it.
    Dependencies(const Snapshot& snapshot, RelatedJobs& related, NeverTest never_starts);

    /// Whether waiting cannot meet the dependencies of `job`, which need not be in the snapshot.
    [[nodiscard]] bool never_met(const JobRecord& job);

    struct Chain {
        /// Its `jobs` are those that lead to the cause.
        Obstacle obstacle;
        /// The pending job that the chain ends at, if any. The caller adds to the text what stops
        /// it.
        const JobRecord* end = nullptr;
    };

    [[nodiscard]] Chain follow(const JobRecord& job);

private:
    /// One of a job's dependencies, with one of the jobs that it waits for.
    struct Link {
        /// As sbatch takes it: "afterok:12".
        std::string text;
        bool failed = false;
        /// Null if it is not in the snapshot.
        const JobRecord* target = nullptr;
        /// Which of the job's dependencies it belongs to.
        std::size_t term = 0;
    };

    /// The link that decides a job's wait.
    struct Wait {
        Link link;
        bool never = false;
    };

    struct Visit {
        /// Unset while the job's own links are being followed.
        std::optional<Wait> wait;
        /// How many jobs with alternatives were being followed when it was reached.
        std::size_t alternatives = 0;
    };

    [[nodiscard]] std::vector<Link> links_of(const JobRecord& job);
    [[nodiscard]] std::vector<const JobRecord*> targets_of(const JobRecord& job,
                                                           const Dependency& term);
    [[nodiscard]] Wait wait_of(const JobRecord& job);
    [[nodiscard]] bool is_dead(const Link& link, std::size_t alternatives) const;
    [[nodiscard]] Wait decide(const JobRecord& job, const std::vector<Link>& links,
                              std::size_t alternatives) const;
    [[nodiscard]] std::string ending_of(const Link& link) const;

    const Snapshot& snapshot_;
    RelatedJobs& related_;
    NeverTest never_starts_;
    std::unordered_map<const JobRecord*, Visit> visits_;
};

}  // namespace fairway::why

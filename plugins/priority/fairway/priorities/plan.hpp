// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "engine/cycle.hpp"
#include "priorities/basis.hpp"
#include "records/cluster_reader.hpp"

namespace fairway::plugin {

/// What a job's record keeps of its score.
struct StoredScore {
    StoredScore() = default;
    StoredScore(const Score& score, const JobContext& context, const Settings& settings);

    /// Needs the job write lock.
    void write_factors(job_record_t& job) const;

    double age = 0;
    double association = 0;
    double fair_share = 0;
    double size = 0;
    double partition = 0;
    double qos = 0;
    std::uint32_t priority = 0;
};

/// The new scores of a queue that was copied, worked out without Slurm's locks.
class Plan {
public:
    /// For a policy that reads no queue.
    Plan() = default;
    Plan(const PriorityBasis& basis, const Ranker& ranker, const Queue& queue);

    /// The jobs that were or will be at the head of the queue, and whose priority changes.
    [[nodiscard]] const std::vector<std::uint32_t>& head() const { return head_; }

    /// The score of a job that nobody has touched since the copy; else null. It is quickest
    /// in the order of the job list.
    [[nodiscard]] const StoredScore* take(const job_record_t& job);

    [[nodiscard]] bool empty() const { return entries_.empty(); }

private:
    struct Entry {
        std::uint32_t job;
        std::uint32_t old_priority;
        StoredScore score;
    };

    /// `best` has the new priorities of the eligible jobs.
    void find_head(std::vector<std::uint32_t> best);

    std::vector<Entry> entries_;
    std::vector<std::uint32_t> head_;
    /// By job id.
    dry_run::IndexMap positions_{0};
    Index next_ = 0;
};

}  // namespace fairway::plugin

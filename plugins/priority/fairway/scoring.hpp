// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cluster_reader.hpp"
#include "job_reader.hpp"
#include "policy/policy.hpp"

namespace fairway::plugin {

/// What the last cycle left for slurmctld's threads to score jobs with. It never changes.
struct Rules {
    Settings settings;
    Traits traits;
    std::shared_ptr<const Ranking> ranking;
    /// Only for a policy that reads the queue.
    std::shared_ptr<const ClusterCopy> copy;
    Time ranked_at = no_time;
};

/// Writes priorities and factors into job records. Make and use it within one hold of the job
/// write lock and `read_accounts`.
class Scorer {
public:
    Scorer(const Rules& rules, Time now)
        : rules_(rules), now_(now), reader_(rules.settings, rules.copy.get(), now) {}

    /// Fills the job's factors and its priorities by partition and QOS, and returns its priority.
    [[nodiscard]] std::uint32_t score(job_record_t& job);

    /// A cycle's work on one job.
    void update(job_record_t& job);

    /// Whether any priority that the scheduler reads has changed.
    [[nodiscard]] bool changed() const { return changed_; }

private:
    void score_choices(job_record_t& job);
    void assign(std::uint32_t& priority, std::uint32_t value);

    const Rules& rules_;
    Time now_;
    JobReader reader_;
    std::vector<part_record_t*> partitions_;
    std::vector<const slurmdb_qos_rec_t*> qos_;
    bool changed_ = false;
};

/// Puts the job that `reader` has read under one QOS of its list.
void choose_listed_qos(JobReader& reader, const Rules& rules, const job_record_t& job,
                       const slurmdb_qos_rec_t& qos);

/// Rewrites, in one hold, the jobs that were or will be at the head of the queue. The scheduler
/// then sees only new ranks there while `write_priorities` works through the rest.
void write_head(const Rules& rules, const Standings& standings, const Queue& queue);

/// Updates every job, and returns how many there were. It gives up if slurmctld is stopping.
std::size_t write_priorities(const Rules& rules);

}  // namespace fairway::plugin

// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "runs.hpp"

namespace fairway::plugin {

/// The running time since a checkpoint that has been set aside. Slurm's usage goes on from a later
/// time, but a policy's own usage is in the checkpoint alone. It needs the same locks as `Runs`.
class Arrears {
public:
    Arrears(const state::Checkpoint& checkpoint, const state::Journal& journal)
        : runs_(checkpoint.tick.stamp.last_ran, no_time) {
        runs_.take_over(checkpoint, journal);
    }

    /// For every job that has run.
    void observe(const job_record_t& job, Time now) { runs_.observe(job, now); }
    void job_ended(const job_record_t& job, Time now) { runs_.end(job, now); }

    /// All of it, up to `now`.
    [[nodiscard]] std::vector<Charged> collect(Time now) {
        std::vector<Charged> charged;
        runs_.refresh(now, [&](const Run& run, const job_record_t&) {
            charged.push_back({run.mark.job, run.payer, run.mark.charged_until, now});
        });
        for (const Ended& ended : runs_.ended()) charged.push_back(ended.as_charged());
        return charged;
    }

private:
    Runs runs_;
};

}  // namespace fairway::plugin

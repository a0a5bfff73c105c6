// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "ledger/runs.hpp"
#include "state/replay.hpp"

namespace fairway::plugin {

/// The running time since the end of a journal that has been set aside. Slurm's usage goes on from
/// a later time, but a policy's own usage is in our files alone. It needs the same locks as `Runs`.
class Arrears {
public:
    explicit Arrears(const state::Replay& replay) : runs_(replay.periods.front().from, no_time) {
        runs_.take_over(replay.runs);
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
        for (const state::Stretch& stretch : runs_.take_news()) {
            if (!stretch.goes_on) charged.push_back(Charged::of(stretch));
        }
        return charged;
    }

private:
    Runs runs_;
};

}  // namespace fairway::plugin
